import type { Approval } from "../../core/approval.ts";
import type { Request } from "../../core/request.ts";
import { combine, type Change, type Commit } from "../../storage/index.ts";
import { threadMailbox } from "../mailboxes.ts";
import type { EngineDeps } from "../deps.ts";
import { revise } from "./records.ts";

/** A card's next state, and other changes to commit with it. An unchanged approval must be the same object. */
export interface Update extends Partial<Commit> {
  after: Approval[];
}

export function commitOf(deps: EngineDeps, card: Approval[], update: Update): Commit {
  const revisions = card.flatMap((before, index) => {
    const after = update.after[index] ?? before;
    return after === before ? [] : [revise(deps, before, after), { changes: effectsOf(before, after) }];
  });
  return combine(...revisions, update);
}

/** The messages to the thread, and other changes, that a change to an approval causes. */
function effectsOf(before: Approval, after: Approval): Change[] {
  const { id, thread, run, tool, args, finding, place, agent } = after;
  if (after.status !== before.status) return [threadMailbox.send(thread, { kind: "settled", approval: id })];
  if (!finding || before.finding) return [];
  if (finding.is !== "run_again") {
    const verdict = finding.is === "happened" ? "did" : "did not";
    const text = `${finding.by} checked the call of ${tool} whose outcome was unknown, and found that it ${verdict} take effect.`;
    return [threadMailbox.send(thread, { kind: "note", run, text })];
  }
  const request: Request = {
    id: `again:${id}`,
    thread,
    requester: after.requester,
    place,
    text: `run ${tool} again`,
    at: Date.now(),
    agent,
    planner: "command",
    opening: [{ tool, args }],
    editors: [...new Set([...after.editors, finding.by])],
  };
  return [threadMailbox.send(thread, { kind: "request", request })];
}
