import type { InputBlock, KnownBlock, ModalView } from "@slack/types";
import type { Approval } from "../../../core/approval.ts";
import { messageOf } from "../../../core/errors.ts";
import { asText, type Json, type JsonObject } from "../../../core/json.ts";
import { typesOf } from "../../../core/schema.ts";
import { parametersOf, type Tool } from "../../../core/tools.ts";
import { typedValue } from "../../../core/typed-value.ts";
import { listed } from "../../../core/words.ts";
import { context, plain, section } from "../blocks.ts";
import type { Hide } from "../cards/arguments.ts";
import { code, reveal } from "../text/wire.ts";
import { form, type FormState } from "./modal.ts";

/** Slack's limits on a text input, a menu, a block's id and a view's blocks. */
const LIMITS = { text: 3000, choices: 100, name: 255, fields: 90 };

export type Values = Record<
  string,
  Record<
    string,
    {
      value?: string | null;
      selected_option?: { value: string } | null;
      selected_options?: { value: string }[];
    }
  >
>;

interface Field {
  name: string;
  schema: JsonObject;
  required: boolean;
  /** The present value, as the form shows it. */
  text: string;
  choices?: Json[];
}

/** A field for each argument in the schema or the call. One that a form could not show faithfully is `kept` as it is. */
export function fieldsOf(
  args: JsonObject,
  tool: Pick<Tool, "schema">,
  hide: Hide,
): { fields: Field[]; kept: string[] } {
  const declared = parametersOf(tool);
  const extra = Object.keys(args).filter((name) => !declared.some((each) => each.name === name));
  const all = [...declared, ...extra.map((name) => ({ name, schema: {}, required: false }))].map(
    (parameter): Field => {
      const value = Object.hasOwn(args, parameter.name) ? args[parameter.name] : undefined;
      const types = [...typesOf(tool.schema, parameter.schema)].join();
      const choices = types === "boolean" ? [true, false] : (parameter.schema as JsonObject).enum;
      const isMenu = Array.isArray(choices) && choices.length > 0 && choices.length <= LIMITS.choices;
      return {
        ...parameter,
        text: value === undefined ? "" : asText(value, 2),
        choices: isMenu ? choices : undefined,
      };
    },
  );
  const fits = ({ name, text }: Field): boolean =>
    name !== "" && name.length <= LIMITS.name && text.length <= LIMITS.text && reveal(hide(text)) === text;
  const fields = all.filter(fits).slice(0, LIMITS.fields);
  return { fields, kept: all.filter((field) => !fields.includes(field)).map(({ name }) => name) };
}

export function editForm(approval: Approval, tool: Tool, hide: Hide, state: FormState): ModalView {
  const { fields, kept } = fieldsOf(approval.args, tool, hide);
  const blocks: KnownBlock[] = [
    section(
      `Your edit of ${code(tool.name)} becomes a new card, with no votes. You count as having asked for it.`,
    ),
    ...fields.map(inputFor),
    ...(kept.length > 0
      ? [context(`Kept as it is, being too long or partly hidden: ${listed(kept.map(code))}.`)]
      : []),
  ];
  return form("edit", { title: "Edit the call", submit: "Save as a new card" }, state, blocks);
}

export function inputFor({ name, schema, required, text, choices }: Field): InputBlock {
  const options = choices?.map((choice, index) => ({
    text: plain(asText(choice) || '""'),
    value: String(index),
  }));
  const chosen = options?.[choices?.findIndex((choice) => asText(choice, 2) === text) ?? -1];
  return {
    type: "input",
    block_id: name,
    label: plain(name, 2000),
    optional: !required || text.trim() === "",
    hint:
      typeof schema.description === "string" && schema.description
        ? plain(schema.description, 300)
        : undefined,
    element: options
      ? { type: "static_select", action_id: "value", options, initial_option: chosen }
      : {
          type: "plain_text_input",
          action_id: "value",
          multiline: text.length > 80 || text.includes("\n"),
          initial_value: text || undefined,
        },
  };
}

/** The arguments after an edit, or what is wrong with each field. */
export function editedArguments(
  before: JsonObject,
  tool: Pick<Tool, "schema">,
  hide: Hide,
  values: Values,
): { args: JsonObject; errors: Record<string, string> } {
  const args = new Map(Object.entries(before));
  const errors = new Map<string, string>();
  for (const { name, schema, text, choices } of fieldsOf(before, tool, hide).fields) {
    const input = values[name]?.value;
    if (!input) continue;
    const typed = input.value ?? "";
    try {
      if (choices && input.selected_option) args.set(name, choices[Number(input.selected_option.value)]);
      // Slack trims what it sends back, which must not count as a change.
      else if (!choices && typed.trim() === text.trim()) continue;
      else if (typed === "") args.delete(name);
      else args.set(name, typedValue(tool.schema, schema, typed, typeof args.get(name) === "string"));
    } catch (error) {
      errors.set(name, messageOf(error));
    }
  }
  return { args: Object.fromEntries(args), errors: Object.fromEntries(errors) };
}
