import type { Block } from "../block-kit/blocks.ts";
import { type Control, initialOptionsOf, type Option, optionsOf } from "../block-kit/elements.ts";

/** What a person enters. An option is given by its value or label, and `true` ticks every checkbox. */
export type Entry = string | string[] | boolean;

const hasOptions = (control: Control) => "options" in control || "option_groups" in control;

function initialValues(control: Control): string[] {
  if (hasOptions(control)) return initialOptionsOf(control).map(({ value }) => value);
  const [, initial] = Object.entries(control).find(([key]) => key.startsWith("initial_")) ?? [];
  return [(initial ?? []) as string | string[]].flat();
}

function valuesOf(control: Control, entry?: Entry): string[] {
  if (entry === undefined) return initialValues(control);
  if (typeof entry === "boolean" && control.type === "checkboxes")
    return entry ? control.options.map(({ value }) => value) : [];
  return [entry].flat().map(String).filter(Boolean);
}

function pick(options: Option[], wanted: string): Option {
  const option =
    options.find(({ value }) => value === wanted) ?? options.find(({ text }) => text.text === wanted);
  if (!option)
    throw new Error(
      `There is no option "${wanted}". Choose from: ${options.map(({ value }) => value).join(", ")}.`,
    );
  return option;
}

/** A control's value as Slack reports it, in `state.values` and in an action. */
export function stateOf(control: Control, entry?: Entry): object {
  const { type } = control;
  const values = valuesOf(control, entry);
  const first = values[0] ?? null;
  if (hasOptions(control)) {
    const chosen = values.map((value) => pick(optionsOf(control), value));
    const several = type === "checkboxes" || type === "multi_static_select";
    return several ? { type, selected_options: chosen } : { type, selected_option: chosen[0] ?? null };
  }
  if (type === "users_select") return { type, selected_user: first };
  if (type === "multi_users_select") return { type, selected_users: values };
  if (type === "datepicker") return { type, selected_date: first };
  if (type === "timepicker") return { type, selected_time: first };
  return { type, value: first };
}

/** The error that Slack's client would show for an input, before it sends the form to the app. */
export function validationError(
  { element, optional }: Block & { type: "input" },
  entry?: Entry,
): string | undefined {
  const [value] = valuesOf(element, entry);
  if (value === undefined) return optional ? undefined : "Please complete this required field.";
  if (element.type === "plain_text_input") {
    const { min_length: min = 0, max_length: max = 3000 } = element;
    if (value.length < min || value.length > max) return `Enter between ${min} and ${max} characters.`;
  }
  if (element.type === "number_input") {
    const { is_decimal_allowed: decimal, min_value: min, max_value: max } = element;
    if (!(decimal ? /^-?\d*\.?\d+$/ : /^-?\d+$/).test(value))
      return decimal ? "Enter a number." : "Enter a whole number.";
    if (Number(value) < Number(min)) return `Enter ${min} or more.`;
    if (Number(value) > Number(max)) return `Enter ${max} or less.`;
  }
  if (element.type === "email_text_input" && !/^\S+@\S+\.\S+$/.test(value)) return "Enter an email address.";
  if (element.type === "url_text_input" && !URL.canParse(value)) return "Enter a link.";
  return undefined;
}
