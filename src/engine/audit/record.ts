import type { AuditFacts, AuditRecord } from "../../core/audit.ts";
import { digest } from "../../core/ids.ts";
import { mapText } from "../../core/json.ts";
import { nameOf } from "../../core/request.ts";
import type { Secrets } from "../../core/secrets.ts";
import type { Change } from "../../core/store.ts";
import type { Happening, Thread } from "../../core/thread.ts";
import { clip } from "../../core/words.ts";

/** The change that writes a record. It goes in the same commit as the change that it records. */
export function audit(secrets: Secrets, { detail, ...facts }: AuditFacts): Change {
  const record: AuditRecord = {
    v: 1,
    at: new Date().toISOString(),
    ...facts,
    detail: mapText(detail, secrets.hideAll),
  };
  return { do: "audit", record: JSON.stringify(record) };
}

/** What the audit keeps of a thread's event. Approvals, and the start of a call, write their own records. */
export function factsOf(
  thread: Thread,
  run: string,
  event: Happening,
  secrets: Secrets,
): AuditFacts | undefined {
  const where = { thread: thread.id, run };
  // Masked before it is cut, since half a secret is no longer recognised.
  const excerpt = (text: string, length: number): string => clip(secrets.hideAll(text), length);
  switch (event.type) {
    case "request": {
      const { requester, place, text } = event.request;
      const detail = { agent: event.agent, channel: place.channel, text: excerpt(text, 2000) };
      return { type: "request", actor: nameOf(requester), ...where, detail };
    }
    case "stopped":
      return { type: "stop", actor: event.by, ...where };
    case "result": {
      const { tool, approval } = thread.calls.get(event.call) ?? {};
      const { status, text } = event.outcome;
      const said = status === "done" ? { digest: digest(text) } : { text: excerpt(text, 500) };
      return { type: "result", ...where, call: event.call, approval, tool, detail: { status, ...said } };
    }
    default:
      return undefined;
  }
}
