import type { InputBlock } from "@slack/types";
import { messageOf } from "../../../core/errors.ts";
import { asText, isObject, type Json, type JsonObject } from "../../../core/json.ts";
import { typesOf } from "../../../core/schema.ts";
import { parametersOf, type Tool } from "../../../core/tools.ts";
import { typedValue } from "../../../core/typed-value.ts";
import { plain } from "../blocks.ts";
import type { Mask } from "../cards/arguments.ts";
import { reveal } from "../text/wire.ts";

/** Slack's limits on a text input, a menu, a block's id and a view's blocks. */
const LIMITS = { text: 3000, choices: 100, name: 255, fields: 90 };

type Picked = { value: string };
type Input = { value?: string | null; selected_option?: Picked | null; selected_options?: Picked[] };

/** What a form sends back, by block and then by action. */
export type Values = Record<string, Record<string, Input>>;

type WithSchema = Pick<Tool, "schema">;
type Choice = { value: Json; label: string };

interface Field {
  name: string;
  schema: JsonObject;
  required: boolean;
  value: Json | undefined;
  /** The value as a text input shows it. */
  text: string;
  menu?: { choices: Choice[]; several: boolean };
}

/** A field for each property of a schema or of its values. One that a form could not show faithfully is `kept` as it is. */
export function fieldsOf(
  values: JsonObject,
  of: WithSchema,
  mask: Mask,
): { fields: Field[]; kept: string[] } {
  const declared = parametersOf(of);
  const extra = Object.keys(values).filter((name) => !declared.some((each) => each.name === name));
  const all = [...declared, ...extra.map((name) => ({ name, schema: {}, required: false }))].map(
    (parameter): Field => {
      const value = Object.hasOwn(values, parameter.name) ? values[parameter.name] : undefined;
      return {
        ...parameter,
        value,
        text: value === undefined ? "" : asText(value, 2),
        menu: menuFor(of, parameter.schema),
      };
    },
  );
  const fits = ({ name, text }: Field): boolean =>
    name !== "" && name.length <= LIMITS.name && text.length <= LIMITS.text && reveal(mask(text)) === text;
  const fields = all.filter(fits).slice(0, LIMITS.fields);
  return { fields, kept: all.filter((field) => !fields.includes(field)).map(({ name }) => name) };
}

function menuFor(of: WithSchema, schema: JsonObject): Field["menu"] {
  const several = schema.type === "array";
  const each = several && isObject(schema.items) ? schema.items : schema;
  const choices = choicesIn(
    [...typesOf(of.schema, each)].join() === "boolean" ? { enum: [true, false] } : each,
  );
  return choices.length > 0 && choices.length <= LIMITS.choices ? { choices, several } : undefined;
}

function choicesIn({ enum: values, enumNames: names, oneOf, anyOf }: JsonObject): Choice[] {
  const choice = (value: Json, title: Json | undefined): Choice => ({
    value,
    label: reveal(asText(title ?? value)) || '""',
  });
  if (Array.isArray(values))
    return values.map((value, index) => choice(value, Array.isArray(names) ? names[index] : undefined));
  const branches = [oneOf ?? anyOf ?? []].flat();
  const constants = branches.flatMap((each) =>
    isObject(each) && each.const !== undefined ? [choice(each.const, each.title)] : [],
  );
  return constants.length === branches.length ? constants : [];
}

export function inputFor(field: Field): InputBlock {
  const { name, schema, required, value, text } = field;
  const said = (words: Json | undefined): string | undefined =>
    typeof words === "string" && words.trim() ? words : undefined;
  const hint = said(schema.description);
  return {
    type: "input",
    block_id: name,
    label: plain(said(schema.title) ?? name, 2000),
    // A required value that is empty already must be able to stay so.
    optional: !required || (value !== undefined && ["", "[]"].includes(text.trim())),
    hint: hint === undefined ? undefined : plain(hint, 300),
    element: elementFor(field),
  };
}

function elementFor({ value, text, menu }: Field): InputBlock["element"] {
  const action_id = "value";
  if (!menu)
    return {
      type: "plain_text_input",
      action_id,
      multiline: text.length > 80 || text.includes("\n"),
      initial_value: text || undefined,
    };
  const options = menu.choices.map(({ label }, index) => ({ text: plain(label), value: String(index) }));
  const chosen = indexesOf(menu.choices, value).flatMap((index) => options[index] ?? []);
  return menu.several
    ? {
        type: "multi_static_select",
        action_id,
        options,
        initial_options: chosen.length > 0 ? chosen : undefined,
      }
    : { type: "static_select", action_id, options, initial_option: chosen[0] };
}

function indexesOf(choices: Choice[], value: Json | undefined): number[] {
  const wanted = [value].flat().map((each) => JSON.stringify(each));
  return choices.flatMap((choice, index) => (wanted.includes(JSON.stringify(choice.value)) ? [index] : []));
}

/** The values after a form was sent, or what is wrong with each field. A field that was left alone keeps its value exactly. */
export function filledIn(
  before: JsonObject,
  of: WithSchema,
  mask: Mask,
  values: Values,
): { args: JsonObject; errors: Record<string, string> } {
  const args = new Map(Object.entries(before));
  const errors = new Map<string, string>();
  for (const field of fieldsOf(before, of, mask).fields) {
    const input = values[field.name]?.value;
    try {
      const value = input ? valueOf(field, input, of) : field.value;
      if (value === undefined) args.delete(field.name);
      else args.set(field.name, value);
    } catch (error) {
      errors.set(field.name, messageOf(error));
    }
  }
  return { args: Object.fromEntries(args), errors: Object.fromEntries(errors) };
}

function valueOf({ schema, value, text, menu }: Field, input: Input, of: WithSchema): Json | undefined {
  if (menu) {
    const indexes = [input.selected_options ?? input.selected_option ?? []]
      .flat()
      .map((picked) => Number(picked.value));
    if (indexes.toSorted((a, b) => a - b).join() === indexesOf(menu.choices, value).join()) return value;
    const picked = indexes.map((index) => menu.choices[index]?.value ?? null);
    return menu.several ? picked : picked[0];
  }
  const typed = input.value ?? "";
  // Slack trims what it sends back, which must not count as a change.
  if (typed.trim() === text.trim()) return value;
  return typed === "" ? undefined : typedValue(of.schema, schema, typed, typeof value === "string");
}
