import type { ViewResponseAction } from "@slack/bolt";
import type { ErrorObject } from "ajv";
import type { JsonObject } from "../../../core/json.ts";
import { getOrInsert } from "../../../core/maps.ts";
import { helpfulErrors, inWords } from "../../../core/schema-errors.ts";
import type { Tool } from "../../../core/tools.ts";
import { clip } from "../../../core/words.ts";
import { completeArguments } from "../../../engine/index.ts";
import type { Mask } from "../cards/arguments.ts";
import { escape } from "../text/wire.ts";
import { message } from "./modal.ts";
import { filledIn, type Values } from "./schema-form.ts";

/** Keeps a form open, with a problem under the fields that were changed, or else under the one nearest its button. */
export function formProblem(values: Values, problem: string, changed: string[] = []): ViewResponseAction {
  const fields = changed.length > 0 ? changed : Object.keys(values).slice(-1);
  const text = problem.replaceAll("`", "");
  return fields.length > 0
    ? { response_action: "errors", errors: Object.fromEntries(fields.map((field) => [field, text])) }
    : { response_action: "update", view: message("Not saved", escape(problem)) };
}

/** Reads a form that was made from a schema. If anything is wrong, it is put under its own field. */
export function readForm(
  before: JsonObject,
  of: Pick<Tool, "schema">,
  mask: Mask,
  values: Values,
): { args: JsonObject; complete: JsonObject; changed: string[] } | ViewResponseAction {
  const { args, errors } = filledIn(before, of, mask, values);
  const changed = Object.keys(values).filter((name) => args[name] !== before[name]);
  const checked = completeArguments(of, args);
  const invalid = "problem" in checked ? byField(checked.errors ?? []) : [];
  const all = { ...Object.fromEntries(invalid.filter(([name]) => Object.hasOwn(values, name))), ...errors };
  if (Object.keys(all).length > 0) return { response_action: "errors", errors: all };
  return "problem" in checked
    ? formProblem(values, `This cannot be sent: ${checked.problem}.`, changed)
    : { args, complete: checked.args, changed };
}

function byField(errors: ErrorObject[]): [name: string, problem: string][] {
  const problems = new Map<string, Set<string>>();
  for (const error of helpfulErrors(errors)) {
    const { instancePath, params } = error;
    const steps = instancePath.split("/").map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
    const property: unknown = params.missingProperty ?? params.additionalProperty;
    const [, name = "", ...inner] = property ? [...steps, property as string] : steps;
    const path = inner.map((step) => (/^\d+$/.test(step) ? `item ${Number(step) + 1}` : step)).join(", ");
    const sentence = `${path ? `“${path}”` : "This"} ${inWords(error)}.`;
    getOrInsert(problems, name, () => new Set()).add(sentence);
  }
  return [...problems].map(([name, sentences]) => [name, clip([...sentences].join(" "), 500)]);
}
