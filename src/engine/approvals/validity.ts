import { mayVote, type Approval, type Vote } from "../../core/approval.ts";
import { whyRefused } from "../../core/directory.ts";
import type { JudgeDeps } from "../gate/judge.ts";
import { outsidersAllowed } from "../threads/admit.ts";
import type { Actor } from "./act.ts";
import { actorFor } from "./actor.ts";
import { predecessorOf } from "./needs.ts";

/**
 * The votes that are `valid` for `needs` now. Those to be `kept` include any that cannot be checked for the moment.
 * A vote never counts for a need that it was not given for.
 */
export async function checkVotes(
  deps: JudgeDeps,
  approval: Approval,
  needs = approval.needs,
): Promise<{ valid: Vote[]; kept: Vote[] }> {
  const voters = await Promise.all(
    approval.votes.map(async (vote) => ({ vote, actor: await actorFor(deps, vote.by, needs) })),
  );
  const votesWhere = (isEligible: (actor: Actor, need: number) => boolean | undefined): Vote[] =>
    voters.flatMap(({ vote, actor }) => {
      const counts = needs.flatMap((need, index) => {
        const eligible = isEligible(actor, index) && mayVote(approval, need, vote.by);
        return eligible && vote.needs.includes(predecessorOf(need, approval.needs)) ? [index] : [];
      });
      return counts.length > 0 ? [{ ...vote, needs: counts }] : [];
    });
  return {
    valid: votesWhere(({ approves }, need) => approves[need]),
    kept: votesWhere(({ approves, unchecked }, need) => approves[need] || unchecked[need]),
  };
}

/** The refusal for a call whose requester may no longer use the bot. */
export async function whyRequesterGone(
  { directory, policy, agents }: JudgeDeps,
  { requester, agent, place }: Pick<Approval, "requester" | "agent" | "place">,
  fresh: boolean,
): Promise<string | undefined> {
  if (requester.kind !== "person") return undefined;
  const asked = agents.find(({ name }) => name === agent);
  const allowed = outsidersAllowed(policy, place, asked);
  const refusal = whyRefused(await directory.person(requester.id, { fresh }), allowed);
  return refusal && `Whoever asked for it may no longer do so. ${refusal}`;
}
