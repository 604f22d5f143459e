import { approversOf, type Act, type Approval } from "../../core/approval.ts";
import { isAmong, whyRefused } from "../../core/directory.ts";
import type { JudgeDeps } from "../gate/judge.ts";
import type { EngineDeps } from "../deps.ts";
import { applyAct, type Actor, type Refusal } from "./act.ts";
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

/** What the present config lets one person do to some approvals. */
export interface Rights {
  approves: (approval: Approval) => boolean;
  /** What their action would make of an approval, or why it would be refused. Nothing is stored. */
  attempt: (approval: Approval, act: Act) => Approval | Refusal;
}

export async function rightsOf(
  deps: JudgeDeps,
  user: string,
  approvals: readonly Approval[],
): Promise<Rights> {
  const present = await Promise.all(approvals.map((approval) => withPresentNeeds(deps, approval)));
  const actorOn = await actorFor(deps, user, present);
  const now = (approval: Approval): Approval => present.find(({ id }) => id === approval.id) ?? approval;
  return {
    approves(approval) {
      const actor = actorOn(now(approval));
      return typeof actor !== "string" && actor.approves.includes(true);
    },
    attempt(approval, act) {
      const actor = actorOn(now(approval));
      return typeof actor === "string" ? actor : applyAct(now(approval), act, actor, Date.now());
    },
  };
}
