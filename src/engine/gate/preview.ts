import type { Approval } from "../../core/approval.ts";
import { digest } from "../../core/ids.ts";
import { asText, isObject, type Json, type JsonObject } from "../../core/json.ts";
import type { Call, Run } from "../../core/thread.ts";
import type { EngineDeps } from "../deps.ts";
import { PLACEHOLDER } from "../rules/check-rules.ts";
import { look } from "./look.ts";
import { proposalOf, type Ask } from "./ruling.ts";

/** A slow preview must not delay its card for longer than this. */
const TIMEOUT_MS = 10_000;

/** Makes the reads that a call's rules name. */
export function previewsFor(
  deps: EngineDeps,
  run: Run,
  call: Call,
  { judged, needs }: Ask,
): Promise<Approval["previews"]> {
  const distinct = new Map(
    needs.flatMap(({ preview }) => (preview ? [[digest(preview), preview] as const] : [])),
  );
  return Promise.all(
    [...distinct.values()].map(async ({ tool, args }) => {
      const proposal = proposalOf(run, {
        tool,
        args: fill(args, judged.args) as JsonObject,
        editors: call.editors,
      });
      const { status, text } = await look(deps, {
        ...proposal,
        basis: "preview",
        thread: run.request.thread,
        run: run.id,
        timeout: TIMEOUT_MS,
      });
      return { tool, ok: status === "done", text };
    }),
  );
}

/** A placeholder that stands alone keeps its value's type. */
function fill(template: Json | undefined, args: JsonObject): Json | undefined {
  if (Array.isArray(template)) return template.map((item) => fill(item, args) ?? null);
  if (isObject(template))
    return Object.fromEntries(Object.entries(template).map(([key, item]) => [key, fill(item, args)]));
  if (typeof template !== "string") return template;
  const lookUp = (path: string): Json | undefined =>
    path
      .split(".")
      .reduce<Json | undefined>((value, key) => (isObject(value) ? value[key] : undefined), args);
  const [first] = template.matchAll(PLACEHOLDER);
  if (first?.[0] === template) return lookUp(first[1] ?? "");
  return template.replace(PLACEHOLDER, (_, path: string) => asText(lookUp(path) ?? ""));
}
