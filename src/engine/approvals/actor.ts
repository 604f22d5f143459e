import { approversOf, type Approval } from "../../core/approval.ts";
import { isAmong, whyRefused } from "../../core/directory.ts";
import type { JudgeDeps } from "../gate/judge.ts";
import type { EngineDeps } from "../deps.ts";
import type { Actor, Refusal } from "./act.ts";
import { withPresentNeeds } from "./needs.ts";

/** Looks up, as of now, what a person may do to each of some approvals. */
export async function actorFor(
  { directory, policy }: Pick<EngineDeps, "directory" | "policy">,
  user: string,
  approvals: readonly Pick<Approval, "needs">[],
): Promise<(approval: Pick<Approval, "needs">) => Actor | Refusal> {
  const lists = new Map(
    approvals.flatMap(({ needs }) => needs.map(approversOf)).map((list) => [list.join(), list]),
  );
  const [person, answers] = await Promise.all([
    directory.person(user, { fresh: true }),
    Promise.all(
      [...lists].map(async ([key, list]) => [key, await isAmong(directory, user, list, true)] as const),
    ),
  ]);
  const isIn = new Map(answers);

  return (approval) => {
    const needs = approval.needs.map(approversOf);
    const refusal = whyRefused(person, [...policy.guests, ...needs.flat()]);
    // An outsider who is named for one need must not count towards another through a group.
    const approves = needs.map(
      (list) => isIn.get(list.join()) === true && !whyRefused(person, [...policy.guests, ...list]),
    );
    return refusal ?? { id: user, approves };
  };
}

/** Tells, for each of some approvals, whether the present config makes a person one of its approvers. */
export async function approverOf(
  deps: JudgeDeps,
  user: string,
  approvals: readonly Approval[],
): Promise<(approval: Approval) => boolean> {
  const present = await Promise.all(approvals.map((approval) => withPresentNeeds(deps, approval)));
  const actorOn = await actorFor(deps, user, present);
  const theirs = present.filter((approval) => {
    const actor = actorOn(approval);
    return typeof actor !== "string" && actor.approves.includes(true);
  });
  return ({ id }) => theirs.some((approval) => approval.id === id);
}
