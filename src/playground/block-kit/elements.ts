import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { allDifferent, anyText, chars, id, link, oneTo, plainText, typed } from "./composition.ts";

const style = z.enum(["primary", "danger"]).optional();

const confirm = z
  .strictObject({
    title: plainText(100).optional(),
    text: anyText(300),
    confirm: plainText(30).optional(),
    deny: plainText(30).optional(),
    style,
  })
  .optional();

const richOption = z.strictObject({
  text: anyText(75),
  value: chars(150),
  description: anyText(75).optional(),
});
const option = richOption.extend({ text: plainText(75), description: plainText(75).optional() });
const optionGroup = z.strictObject({ label: plainText(75), options: oneTo(100, option) });
export type Option = z.infer<typeof richOption>;

const focusable = { action_id: id, focus_on_load: z.boolean().optional() };
const picker = { ...focusable, confirm, placeholder: plainText(150).optional() };
const field = {
  ...focusable,
  placeholder: plainText(150).optional(),
  initial_value: z.string().max(3000).optional(),
  dispatch_action_config: z
    .strictObject({ trigger_actions_on: z.array(z.enum(["on_enter_pressed", "on_character_entered"])) })
    .optional(),
};
const menu = {
  ...picker,
  options: oneTo(100, option).optional(),
  option_groups: z.array(optionGroup).max(100).optional(),
};
const shortList = { ...focusable, confirm, options: oneTo(10, richOption) };
const maxSelected = z.int().min(1).optional();

interface Choices {
  type: string;
  options?: Option[];
  option_groups?: { options: Option[] }[];
  initial_option?: Option;
  initial_options?: Option[];
}

export const optionsOf = (element: Choices): Option[] =>
  element.options ?? element.option_groups?.flatMap((group) => group.options) ?? [];

export const initialOptionsOf = (element: Choices): Option[] =>
  element.initial_options ?? (element.initial_option ? [element.initial_option] : []);

function checkChoices(element: Choices, context: z.RefinementCtx): void {
  const options = optionsOf(element);
  if (options.length === 0) context.addIssue("give options or option_groups");
  if (!allDifferent(options.map(({ value }) => value))) context.addIssue("option values must differ");
  if (!initialOptionsOf(element).every((initial) => options.some((it) => isDeepStrictEqual(it, initial))))
    context.addIssue("an initial option must match one of the options exactly");
}

const button = typed("button", {
  action_id: id,
  text: plainText(75),
  value: chars(2000).optional(),
  url: link.optional(),
  accessibility_label: chars(75).optional(),
  style,
  confirm,
});

export const image = typed("image", {
  alt_text: chars(2000),
  image_url: link.optional(),
  slack_file: z.union([z.strictObject({ id: z.string() }), z.strictObject({ url: link })]).optional(),
}).refine(({ image_url, slack_file }) => !image_url !== !slack_file, "give either image_url or slack_file");

const overflow = typed("overflow", {
  action_id: id,
  options: oneTo(5, option.extend({ url: link.optional() })),
  confirm,
});

const pickers = [
  typed("checkboxes", { ...shortList, initial_options: z.array(richOption).min(1).optional() }).superRefine(
    checkChoices,
  ),
  typed("radio_buttons", { ...shortList, initial_option: richOption.optional() }).superRefine(checkChoices),
  typed("static_select", { ...menu, initial_option: option.optional() }).superRefine(checkChoices),
  typed("multi_static_select", {
    ...menu,
    initial_options: z.array(option).min(1).optional(),
    max_selected_items: maxSelected,
  }).superRefine(checkChoices),
  typed("users_select", { ...picker, initial_user: z.string().optional() }),
  typed("multi_users_select", {
    ...picker,
    initial_users: z.array(z.string()).optional(),
    max_selected_items: maxSelected,
  }),
  typed("datepicker", { ...picker, initial_date: z.iso.date().optional() }),
  typed("timepicker", {
    ...picker,
    initial_time: z.iso.time({ precision: -1 }).optional(),
    timezone: z.string().optional(),
  }),
] as const;

const numeral = z
  .string()
  .regex(/^-?\d+(\.\d+)?$/)
  .optional();

export const inputElement = z.discriminatedUnion("type", [
  ...pickers,
  typed("plain_text_input", {
    ...field,
    multiline: z.boolean().optional(),
    min_length: z.int().min(0).max(3000).optional(),
    max_length: z.int().min(1).max(3000).optional(),
  }),
  typed("number_input", {
    ...field,
    is_decimal_allowed: z.boolean(),
    initial_value: numeral,
    min_value: numeral,
    max_value: numeral,
  }),
  z.strictObject({ type: z.literal(["email_text_input", "url_text_input"]), ...field }),
]);

export const actionElement = z.discriminatedUnion("type", [button, overflow, ...pickers]);

export const accessory = z.discriminatedUnion("type", [button, overflow, image, ...pickers]);

/** Anything that a person can press, pick from or type into. */
export type Control = z.infer<typeof inputElement | typeof actionElement>;
