import { approversOf, type Act, type Approval } from "../../core/approval.ts";
import { lookUpPeople, whyRefused, type Directory, type Person } from "../../core/directory.ts";
import { getOrInsert } from "../../core/maps.ts";
import type { JudgeDeps } from "../gate/judge.ts";
import { applyAct, type Actor, type Refusal } from "./act.ts";
import { withPresentNeeds } from "./needs.ts";

/** Looks up, as of now, which of some needs a person can approve. */
export async function actorFor(deps: JudgeDeps, user: string, needs: Approval["needs"]): Promise<Actor> {
  const { directory, policy } = withCachedLookups(deps, { fresh: true });
  const lists = needs.map(approversOf);
  const [person, found] = await Promise.all([
    directory.person(user),
    Promise.all(
      lists.map(async (list) =>
        list.includes(user) ? { people: [user], complete: true } : lookUpPeople(directory, list),
      ),
    ),
  ]);
  // An outsider who is named for one need must not count towards another through a group.
  const admitted = lists.map((list) => !whyRefused(person, [...policy.guests, ...list]));
  return {
    id: user,
    approves: found.map(({ people }, at) => admitted[at] === true && people.includes(user)),
    unchecked: found.map(
      ({ people, complete }, at) => admitted[at] === true && !complete && !people.includes(user),
    ),
    refusal: whyRefused(person, [...policy.guests, ...lists.flat()]),
  };
}

/** A card can hold a hundred calls, so each person and group is looked up only once. */
export function withCachedLookups<Deps extends JudgeDeps>(deps: Deps, options: { fresh: boolean }): Deps {
  const people = new Map<string, Promise<Person>>();
  const groups = new Map<string, Promise<readonly string[]>>();
  const directory: Directory = {
    ...deps.directory,
    person: (id) => getOrInsert(people, id, () => deps.directory.person(id, options)),
    members: (group) => getOrInsert(groups, group, () => deps.directory.members(group, options)),
  };
  return { ...deps, directory };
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
  const fresh = withCachedLookups(deps, { fresh: true });
  const present = await Promise.all(
    approvals.map(async (approval) => {
      const now = await withPresentNeeds(deps, approval);
      return [approval.id, { now, actor: await actorFor(fresh, user, now.needs) }] as const;
    }),
  );
  const byId = new Map(present);
  return {
    approves: ({ id }) => byId.get(id)?.actor.approves.includes(true) ?? false,
    attempt(approval, act) {
      const { now = approval, actor = { id: user, approves: [], unchecked: [] } } =
        byId.get(approval.id) ?? {};
      return applyAct(now, act, actor, Date.now());
    },
  };
}
