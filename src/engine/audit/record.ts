import type { AuditFacts, AuditRecord } from "../../core/audit.ts";
import { digest } from "../../core/ids.ts";
import { mapText, type Json, type JsonObject } from "../../core/json.ts";
import { nameOf, type Requester } from "../../core/request.ts";
import type { Secrets } from "../../core/secrets.ts";
import type { EngineDeps } from "../deps.ts";
import { withEvent } from "../events.ts";
import { appendToAudit, type Change } from "../../storage/index.ts";
import type { RunEvent, Thread } from "../../core/thread.ts";
import { clip } from "../../core/words.ts";

/** A call can be refused for the size or depth of its arguments. Past these, the audit keeps only their start. */
const WHOLE_ARGUMENTS = { characters: 500_000, depth: 32 };

/** The change that writes a record, with `more` in its detail. It goes in the same commit as the change that it records. */
export function audit(secrets: Secrets, { detail, ...facts }: AuditFacts, more?: JsonObject): Change {
  const masked = mapText(more ? { ...detail, ...more } : detail, secrets.maskSecretsAndTokens);
  const record: AuditRecord = { at: new Date().toISOString(), ...facts, detail: masked };
  return withEvent(appendToAudit(record), { kind: "audited", record });
}

/** What the audit keeps of a thread's event. Approvals, and the start of a call, write their own records. */
export function factsOf(
  thread: Thread,
  run: string,
  event: RunEvent,
  { secrets, toolbox }: Pick<EngineDeps, "secrets" | "toolbox">,
): AuditFacts | undefined {
  const where = { thread: thread.id, run };
  switch (event.type) {
    case "request": {
      const { requester, place, text } = event.request;
      const isNamed = requester.kind === "person" && event.author !== requester.id;
      const names = isNamed ? { [requester.id]: event.author } : undefined;
      const detail = {
        agent: event.agent,
        channel: place.channel,
        text: excerpt(secrets, text, 2000),
        names,
      };
      return { type: "request", actor: nameOf(requester), ...where, detail };
    }
    case "step": {
      const { madeBy } = event.step;
      const before = thread.runs.get(run)?.steps.findLast((step) => step.madeBy)?.madeBy;
      return madeBy && digest(madeBy) !== digest(before)
        ? { type: "model", ...where, detail: madeBy }
        : undefined;
    }
    case "stopped":
      return { type: "stop", actor: event.by, ...where };
    case "result": {
      const { tool, approval, args = {}, editors = [], write } = thread.calls.get(event.call) ?? {};
      const { requester } = thread.runs.get(run)?.request ?? {};
      const { status, text } = event.outcome;
      const about = { ...where, call: event.call, approval, tool };
      if (status === "refused" && requester) {
        const started = write !== undefined || undefined;
        const more = { started, write: write ?? !toolbox.find(tool ?? "")?.readOnly };
        return { ...about, ...refusalFacts(secrets, { requester, args, editors }, text, more) };
      }
      // What a write answers, such as a refund's id, is needed to reconcile it. What a read answers is not.
      const start = write || status !== "done" ? excerpt(secrets, text, 500) : undefined;
      const detail = { status, write, digest: status === "done" ? digest(text) : undefined, text: start };
      return { type: "result", ...about, detail };
    }
    default:
      return undefined;
  }
}

/** A refused call has no record of a start, so its result says who asked, and for what. */
export function refusalFacts(
  secrets: Secrets,
  { requester, args, editors }: { requester: Requester; args: JsonObject; editors: string[] },
  why: string,
  more: JsonObject,
): AuditFacts {
  const text = JSON.stringify(args);
  const whole = text.length <= WHOLE_ARGUMENTS.characters && isWithin(args, WHOLE_ARGUMENTS.depth);
  const detail = {
    status: "refused",
    text: excerpt(secrets, why, 500),
    args: whole ? args : excerpt(secrets, text, 2000),
    editors,
    ...more,
  };
  return { type: "result", actor: nameOf(requester), detail };
}

function isWithin(value: Json | undefined, depth: number): boolean {
  if (typeof value !== "object" || value === null) return true;
  return depth > 0 && Object.values(value).every((inner) => isWithin(inner, depth - 1));
}

/** Masked before it is cut, since half a secret is no longer recognised. */
export function excerpt(secrets: Secrets, text: string, length: number): string {
  return clip(secrets.maskSecretsAndTokens(text), length);
}
