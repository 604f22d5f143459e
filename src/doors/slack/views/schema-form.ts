import type { InputBlock } from "@slack/types";
import { messageOf } from "../../../core/errors.ts";
import { asText, type Json, type JsonObject } from "../../../core/json.ts";
import { branchesOf, typesOf } from "../../../core/schema.ts";
import { parametersOf, type Tool } from "../../../core/tools.ts";
import { typedValue } from "../../../core/typed-value.ts";
import { plain } from "../blocks.ts";
import type { Mask } from "../cards/arguments.ts";
import { reveal } from "../text/wire.ts";

/** Slack's limits on a text input, a menu, a block's id and a view's blocks. */
const LIMITS = { text: 3000, choices: 100, name: 255, fields: 90, bytes: 150_000 };

/** Text that is too long for one input is cut after a line or a word where it can be, with room left to add to each part. */
const PART = /[^]{1,2500}$|[^]{1000,2500}\n|[^]{1000,2500}\s|[^]{1,2500}(?<![\ud800-\udbff])/g;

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
  /** The text, cut to fit its inputs. */
  parts: string[];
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
      const text = value === undefined ? "" : asText(value, 2);
      const parts = text.length > LIMITS.text ? (text.match(PART) ?? []) : [text];
      return { ...parameter, value, text, parts, menu: menuFor(of, parameter.schema) };
    },
  );
  const room = { inputs: LIMITS.fields, bytes: LIMITS.bytes };
  const fields = all.filter(({ name, text, parts }) => {
    const bytes = Buffer.byteLength(JSON.stringify(text));
    const fits =
      blockIdOf(name, parts.length - 1).length <= LIMITS.name &&
      parts.length <= room.inputs &&
      bytes <= room.bytes;
    if (name === "" || !fits || reveal(mask(text)) !== text) return false;
    room.inputs -= parts.length;
    room.bytes -= bytes;
    return true;
  });
  return { fields, kept: all.filter((field) => !fields.includes(field)).map(({ name }) => name) };
}

function blockIdOf(name: string, part: number): string {
  return part === 0 ? name : `${name} (part ${part + 1})`;
}

function menuFor({ schema: root }: WithSchema, schema: JsonObject): Field["menu"] {
  const several = [...typesOf(root, schema)].filter((type) => type !== "null").join() === "array";
  const choices = choicesIn(
    root,
    several ? branchesOf(root, schema).find(({ items }) => items)?.items : schema,
  );
  return choices.length > 0 && choices.length <= LIMITS.choices ? { choices, several } : undefined;
}

/** Every value that a schema admits, or nothing if they cannot be listed. */
function choicesIn(root: JsonObject, schema: Json | undefined): Choice[] {
  const choice = (value: Json, title?: Json): Choice => ({
    value,
    label: reveal(asText(title ?? value ?? "None")) || '""',
  });
  const choices: Choice[] = [];
  for (const branch of branchesOf(root, schema)) {
    const { enum: values, enumNames: names, type } = branch;
    const types = [type ?? []].flat();
    if (Array.isArray(values)) {
      choices.push(...values.map((value, at) => choice(value, Array.isArray(names) ? names[at] : undefined)));
      if (branch === schema) break;
    } else if (branch.const !== undefined) choices.push(choice(branch.const, branch.title));
    else if (branch.$ref ?? branch.anyOf ?? branch.oneOf ?? branch.allOf) continue;
    else if (types.length === 0 || types.some((each) => each !== "null" && each !== "boolean")) return [];
    else
      choices.push(
        ...types.flatMap((each) => (each === "null" ? choice(null) : [choice(true), choice(false)])),
      );
  }
  return choices;
}

/** The inputs of a field: one, or for long text one for each part. */
export function inputsFor(field: Field): InputBlock[] {
  const { name, parts, menu } = field;
  if (menu || parts.length === 1) return [inputFor(field)];
  return parts.map((text, part) => ({
    ...inputFor({ ...field, text }),
    block_id: blockIdOf(name, part),
    label: plain(`${name}, part ${part + 1} of ${parts.length}`, 2000),
    optional: true,
  }));
}

function inputFor(field: Field): InputBlock {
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

/** An input that starts with what was entered in it before. */
export function refilled(block: InputBlock, values: Values): InputBlock {
  const input = values[block.block_id ?? ""]?.value;
  if (!input) return block;
  const { value, selected_option: one, selected_options: several } = input;
  const initial = {
    initial_value: value || undefined,
    initial_option: one ?? undefined,
    initial_options: several?.length ? several : undefined,
  };
  return { ...block, element: { ...block.element, ...initial } as InputBlock["element"] };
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
    const input = field.menu || field.parts.length === 1 ? values[field.name]?.value : joined(field, values);
    try {
      const value = input ? valueOf(field, input, of) : field.value;
      if (value === undefined) args.delete(field.name);
      else args.set(field.name, value);
    } catch (error) {
      errors.set(field.name, `${messageOf(error).replace(/^expected/, "Expected")}.`);
    }
  }
  return { args: Object.fromEntries(args), errors: Object.fromEntries(errors) };
}

/** Slack trims each input, so the white space at the ends of each part is put back. */
function joined({ name, parts }: Field, values: Values): Input {
  const typed = parts.map((part, at) => {
    const text = values[blockIdOf(name, at)]?.value?.value?.trim() ?? "";
    if (text === part.trim()) return part;
    return (
      text && part.slice(0, part.length - part.trimStart().length) + text + part.slice(part.trimEnd().length)
    );
  });
  return { value: typed.join("") };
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
