import { approversOf, requestersOf, votesFor, type Approval, type Grant } from "../core/approval.ts";
import { isAmong, whyRefused } from "../core/directory.ts";
import { Problem } from "../core/errors.ts";
import { liveGrants, revocation, validGrants } from "./approvals/grants.ts";
import { approverEntries } from "./approvals/needs.ts";
import { indexes, loadApprovals } from "./approvals/records.ts";
import { audit } from "./audit/record.ts";
import { pausedBy } from "./gate/limits.ts";
import type { IndexRef } from "../storage/index.ts";
import type { EngineDeps } from "./deps.ts";

/** Queries and admin actions that span all threads: pending approvals, grants and `pause`. */
export class Controls {
  readonly #deps: EngineDeps;

  constructor(deps: EngineDeps) {
    this.#deps = deps;
  }

  /** Why a person may not use the bot at all, if they may not. */
  async refusalFor(user: string): Promise<string | undefined> {
    const { directory, policy } = this.#deps;
    return whyRefused(await directory.person(user), [...policy.guests, ...approverEntries(policy)]);
  }

  /** The newest approvals that wait. */
  async pending(limit: number): Promise<Approval[]> {
    return this.#listed([indexes.pending()], limit);
  }

  askedBy(user: string, limit: number): Promise<Approval[]> {
    return this.#listed([indexes.askedBy(user)], limit);
  }

  /** The newest approvals on which a person's vote would count. */
  async waitingFor(user: string, limit: number): Promise<Approval[]> {
    const entries = [user];
    for (const group of approverEntries(this.#deps.policy).filter(
      (entry) => !this.#deps.directory.ids.isUserId(entry),
    )) {
      if (await isAmong(this.#deps.directory, user, [group])) entries.push(group);
    }
    const counts = (approval: Approval): boolean =>
      approval.needs.some((need, index) => {
        const votes = votesFor(approval, index);
        const open = votes.length < need.quorum && !votes.some(({ by }) => by === user);
        return (
          open &&
          (need.selfApproval || !requestersOf(approval).includes(user)) &&
          approversOf(need).some((entry) => entries.includes(entry))
        );
      });
    return (
      await this.#listed(
        entries.map((entry) => indexes.waitingFor(entry)),
        limit * 5,
      )
    )
      .filter(counts)
      .slice(0, limit);
  }

  /** The live grants that a person holds, gave or could have given. An admin sees all. */
  async grants(user: string): Promise<Grant[]> {
    const { store, directory, policy } = this.#deps;
    const grants = await liveGrants(store);
    const concerns = await Promise.all(
      grants.map(({ to, by, needs }) =>
        isAmong(directory, user, [to, by, ...policy.admins, ...needs.flatMap(approversOf)]),
      ),
    );
    return validGrants(
      this.#deps,
      grants.filter((_, index) => concerns[index]),
    );
  }

  async revoke(id: string, user: string): Promise<Grant> {
    const grant = (await this.grants(user)).find((each) => each.id === id);
    if (!grant)
      throw new Problem("no_grant", "You have no live grant with that id. Say `grants` to list them.");
    await this.#deps.store.write(...revocation(this.#deps.secrets, grant, user));
    return grant;
  }

  /** Who paused all writes, if they are paused. */
  pausedBy(): Promise<string | undefined> {
    return this.#deps.store.get(pausedBy);
  }

  async setPaused(paused: boolean, user: string): Promise<void> {
    const { directory, policy, store, secrets } = this.#deps;
    if (!(await isAmong(directory, user, policy.admins, true))) {
      throw new Problem(
        "not_admin",
        "Only the people listed under `admins` in the config can pause and resume writes.",
      );
    }
    const record = audit(secrets, { type: paused ? "pause" : "resume", actor: user });
    await store.write(paused ? pausedBy.put(user) : pausedBy.delete(), record);
  }

  async #listed(lists: IndexRef[], limit: number): Promise<Approval[]> {
    const { store } = this.#deps;
    const ids = await Promise.all(lists.map((index) => store.members(index, { limit })));
    const approvals = await loadApprovals(store, [...new Set(ids.flat())]);
    return approvals.sort((a, b) => b.createdAt - a.createdAt).slice(0, limit);
  }
}
