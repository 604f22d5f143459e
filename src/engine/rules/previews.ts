import type { Facts, PreviewFact } from "../../core/facts.ts";
import { digest } from "../../core/ids.ts";
import { isObject, type Json, type JsonObject } from "../../core/json.ts";
import type { Need, Rule } from "../../core/policy.ts";
import { valuesAt } from "./conditions.ts";
import { fillArguments } from "./templates.ts";

/** The read that a rule's preview makes for a call. */
export function previewCall({ preview }: Need, args: JsonObject): Need["preview"] {
  return preview && { tool: preview.tool, args: fillArguments(preview.args, args) };
}

export function findPreview<Found extends PreviewFact>(
  previews: readonly Found[] | undefined,
  call: PreviewFact | undefined,
): Found | undefined {
  return previews?.find(
    ({ tool, args }) => tool === call?.tool && (!args || digest(args) === digest(call.args)),
  );
}

export function previewResult({ need }: Rule, { previews, args }: Facts): Json | undefined {
  return findPreview(previews, previewCall(need, args))?.result;
}

/** A preview with only the values that some rules test. Conditions read it as they would the whole. */
export function testedPart(preview: PreviewFact, rules: readonly Rule[], callArgs: JsonObject): PreviewFact {
  const { tool, args, result } = preview;
  if (result === undefined) return { tool, args };
  const paths = rules
    .filter(({ need }) => findPreview([preview], previewCall(need, callArgs)))
    .flatMap(({ previewWhen }) => Object.keys(previewWhen ?? {}));
  const entries = paths.map((path) => [path, valuesAt(result, path).map((value) => value ?? null)]);
  return { tool, args, result: Object.fromEntries(entries) as JsonObject };
}

/** Whether a value that was tested before is now different, or can no longer be read. */
export function hasChanged(before: PreviewFact | undefined, now: PreviewFact): boolean {
  const [was, is] = [before?.result, now.result];
  if (!isObject(was)) return false;
  return (
    !isObject(is) || Object.keys(is).some((path) => path in was && digest(was[path]) !== digest(is[path]))
  );
}
