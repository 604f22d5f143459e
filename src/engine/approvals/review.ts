import { approversOf, cardOf, unmetNeeds, type Approval } from "../../core/approval.ts";
import type { Directory, Person } from "../../core/directory.ts";
import { digest } from "../../core/ids.ts";
import { judge } from "../gate/judge.ts";
import { previewsFor } from "../gate/preview.ts";
import { proposalOf } from "../gate/ruling.ts";
import { toOutbox } from "../mailboxes.ts";
import type { EngineDeps } from "../deps.ts";
import { ThreadCache } from "../threads/thread-cache.ts";
import { expiryOf } from "./deadlines.ts";
import { presentNeeds } from "./needs.ts";
import { standingVotes, whyRequesterGone } from "./standing.ts";
import type { Update } from "./update.ts";

const VOTES_LOST = "The rules or the approvers changed, so not every earlier approval still counts.";

/** Brings a card's waiting approvals into line with the present config and people. It never approves one. */
export async function reviewCard(deps: EngineDeps, card: Approval[]): Promise<Update> {
  const reviewed = await review(deps, card, { fresh: true });
  const after = await Promise.all(
    reviewed.map((each, index) => withPreviews(deps, card[index] ?? each, each)),
  );
  const asking = after.find((each, index) => asksAnew(card[index] ?? each, each));
  return {
    after,
    extra: asking ? [toOutbox(asking.thread, { kind: "reminder", card: cardOf(asking.id) })] : [],
  };
}

/** Whether a review is likely to change a card, going by what is already known of people. One that has run out is left to expire. */
export async function isOutdated(deps: EngineDeps, card: Approval[]): Promise<boolean> {
  const live = card.filter(({ expiresAt = Infinity }) => expiresAt > Date.now());
  return (await review(deps, live, { fresh: false })).some((each, index) => each !== live[index]);
}

function review(deps: EngineDeps, card: Approval[], { fresh }: { fresh: boolean }): Promise<Approval[]> {
  const directory = askingOnce(deps.directory, fresh);
  return Promise.all(card.map((approval) => reviewOne({ ...deps, directory }, approval)));
}

async function reviewOne(deps: EngineDeps, approval: Approval): Promise<Approval> {
  if (approval.status !== "pending") return approval;
  const [present, gone] = await Promise.all([
    presentNeeds(deps, approval),
    whyRequesterGone(deps, approval, true),
  ]);
  const refusal = gone ?? present?.refusal;
  if (refusal) return { ...approval, status: "withdrawn", detail: refusal };

  // Rules that cannot be judged stop the call at the gate.
  const needs = present?.needs ?? approval.needs;
  const standing = await standingVotes(deps, approval, needs);
  // Only a click approves. If looser rules would be met already, they are put to people afresh.
  const votes = unmetNeeds({ ...approval, needs, votes: standing }).length > 0 ? standing : [];
  if (digest([needs, votes]) === digest([approval.needs, approval.votes])) return approval;
  return {
    ...approval,
    needs,
    votes,
    again: approval.again ?? (votes.length < approval.votes.length ? VOTES_LOST : undefined),
    expiresAt: expiryOf(approval.createdAt, needs),
    reviewedAt: Date.now(),
  };
}

/** Makes the previews again if the rules now name others. */
async function withPreviews(deps: EngineDeps, before: Approval, after: Approval): Promise<Approval> {
  const named = ({ needs }: Approval): string => digest(needs.flatMap(({ preview }) => preview ?? []));
  if (named(before) === named(after)) return after;
  const { runs, calls } = await new ThreadCache(deps.store).read(after.thread);
  const [run, call] = [runs.get(after.run), calls.get(after.call)];
  if (!run || !call) return after;
  const judged = await judge(deps, proposalOf(run, call));
  const { needs } = after;
  const previews =
    "refusal" in judged
      ? needs.flatMap(({ preview }) =>
          preview ? [{ tool: preview.tool, ok: false, text: judged.refusal }] : [],
        )
      : await previewsFor(deps, run, call, { kind: "ask", judged, needs });
  return { ...after, previews };
}

/** Whether a review asks something of people who have not been told: an edit of a card notifies nobody. */
function asksAnew(before: Approval, after: Approval): boolean {
  if (after === before || after.status !== "pending") return false;
  const told = unmetNeeds(before).flatMap(approversOf);
  const asked = unmetNeeds(after).flatMap(approversOf);
  return after.votes.length < before.votes.length || asked.some((entry) => !told.includes(entry));
}

/** The hundred calls of a card share their look-ups. */
function askingOnce(directory: Directory, fresh: boolean): Directory {
  const people = new Map<string, Promise<Person>>();
  const groups = new Map<string, Promise<readonly string[]>>();
  function once<T>(known: Map<string, T>, key: string, lookUp: () => T): T {
    const answer = known.get(key) ?? lookUp();
    known.set(key, answer);
    return answer;
  }
  return {
    ...directory,
    person: (id) => once(people, id, () => directory.person(id, { fresh })),
    members: (group) => once(groups, group, () => directory.members(group, { fresh })),
  };
}
