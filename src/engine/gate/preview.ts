import type { Approval } from "../../core/approval.ts";
import { digest } from "../../core/ids.ts";
import { asText, isObject, type Json, type JsonObject } from "../../core/json.ts";
import type { Need } from "../../core/policy.ts";
import { nameOf } from "../../core/request.ts";
import type { Call, Run } from "../../core/thread.ts";
import { audit } from "../audit/record.ts";
import type { Parts } from "../parts.ts";
import { PLACEHOLDER } from "../rules/check-rules.ts";
import { toolUses } from "./brakes.ts";
import { execute } from "./execute.ts";
import { judge } from "./judge.ts";
import { proposalOf, type Ask } from "./ruling.ts";

/** A card is worth more than its preview, so it waits only this long for one. */
const TIMEOUT_MS = 10_000;

/** Makes the reads that a call's rules name. Each is judged, limited and audited like any other call. */
export function previewsFor(
  parts: Parts,
  run: Run,
  call: Call,
  { judged, needs }: Ask,
): Promise<Approval["previews"]> {
  const distinct = new Map(
    needs.flatMap(({ preview }) => (preview ? [[digest(preview), preview] as const] : [])),
  );
  const { requester, thread } = run.request;

  async function read(
    { tool, args }: NonNullable<Need["preview"]>,
    index: number,
  ): Promise<Approval["previews"][number]> {
    const failed = (text: string): Approval["previews"][number] => ({ tool, ok: false, text });
    const checked = await judge(
      parts,
      proposalOf(run, { tool, args: fill(args, judged.args) as JsonObject, editors: call.editors }),
    );
    if ("refusal" in checked) return failed(checked.refusal);
    if (!checked.tool.readOnly || checked.verdict.decision !== "allow")
      return failed("The preview itself needs approval.");

    const id = `${call.id}-preview-${call.editors.length}-${index}`;
    const about = { thread, run: run.id, call: id, tool };
    const uses = toolUses(parts.policy, tool, id);
    const started = audit(parts.secrets, {
      type: "call",
      actor: nameOf(requester),
      ...about,
      detail: { args: checked.args, basis: "preview" },
    });
    const limited = await parts.mail.commit(
      uses.map(({ guard }) => guard),
      [...uses.flatMap(({ changes }) => changes), started],
    );
    if (limited) return failed(`\`${tool}\` has reached its rate limit.`);

    const context = { id, thread, requester, approvers: [], signal: AbortSignal.timeout(TIMEOUT_MS) };
    const { status, text } = (await execute(parts, checked, context)).outcome;
    await parts.mail.commit(
      [],
      [audit(parts.secrets, { type: "result", ...about, detail: { status, digest: digest(text) } })],
    );
    return { tool, ok: status === "done", text };
  }
  return Promise.all([...distinct.values()].map(read));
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
