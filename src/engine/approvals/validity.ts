import { mayVote, type Approval, type Vote } from "../../core/approval.ts";
import { whyRefused } from "../../core/directory.ts";
import type { JudgeDeps } from "../gate/judge.ts";
import { outsidersAllowed } from "../threads/admit.ts";
import { actorFor } from "./actor.ts";
import { predecessorOf } from "./needs.ts";

/** The votes that still count towards `needs`. A vote never counts for a need that it was not given for. */
export async function validVotes(
  deps: JudgeDeps,
  approval: Approval,
  needs: Approval["needs"],
): Promise<Vote[]> {
  const votes = await Promise.all(
    approval.votes.map(async (vote): Promise<Vote> => {
      const { approves } = await actorFor(deps, vote.by, needs);
      const counts = needs.flatMap((need, index) => {
        const eligible = approves[index] && mayVote(approval, need, vote.by);
        return eligible && vote.needs.includes(predecessorOf(need, approval.needs)) ? [index] : [];
      });
      return { ...vote, needs: counts };
    }),
  );
  return votes.filter((vote) => vote.needs.length > 0);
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
