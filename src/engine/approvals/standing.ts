import { requestersOf, type Approval, type Vote } from "../../core/approval.ts";
import { whyRefused } from "../../core/directory.ts";
import type { Judge } from "../gate/judge.ts";
import { actorFor } from "./actor.ts";
import { predecessorOf } from "./needs.ts";

/** The votes on an approval that count towards `needs` now. A vote never comes to count for more than it was given for. */
export async function standingVotes(
  deps: Judge,
  approval: Approval,
  needs: Approval["needs"],
): Promise<Vote[]> {
  const votes = await Promise.all(
    approval.votes.map(async (vote): Promise<Vote> => {
      const actor = (await actorFor(deps, vote.by, [{ needs }]))({ needs });
      const isRequester = requestersOf(approval).includes(vote.by);
      const counts = needs.flatMap((need, index) => {
        const eligible =
          typeof actor !== "string" && actor.approves[index] && (need.selfApproval || !isRequester);
        return eligible && vote.needs.includes(predecessorOf(need, approval.needs)) ? [index] : [];
      });
      return { ...vote, needs: counts };
    }),
  );
  return votes.filter((vote) => vote.needs.length > 0);
}

/** Why a person's call may no longer run, if they would now be turned away. */
export async function whyRequesterGone(
  { directory, policy, agents }: Judge,
  { requester, agent, place }: Pick<Approval, "requester" | "agent" | "place">,
  fresh: boolean,
): Promise<string | undefined> {
  if (requester.kind !== "person") return undefined;
  const { dm } = agents.find(({ name }) => name === agent) ?? {};
  const named = place.direct && Array.isArray(dm) ? dm : [];
  const refusal = whyRefused(await directory.person(requester.id, { fresh }), [...policy.guests, ...named]);
  return refusal && `Whoever asked for it may no longer do so. ${refusal}`;
}
