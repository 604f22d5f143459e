import {
  approversOf,
  isUnconfirmed,
  mayVote,
  votesFor,
  type Approval,
  type Grant,
} from "../core/approval.ts";
import type { AuditFacts } from "../core/audit.ts";
import { isAmong, whyRefused } from "../core/directory.ts";
import { Problem } from "../core/errors.ts";
import { nameMatcher } from "../core/patterns.ts";
import { latestCalls, openRunOf, type Call, type Run } from "../core/thread.ts";
import { liveGrants, revocation, validGrants } from "./approvals/grants.ts";
import { approverEntries } from "./approvals/needs.ts";
import { indexes, loadApprovals } from "./approvals/records.ts";
import { audit } from "./audit/record.ts";
import { heldCalls, Holds, partialHolds, pausedBy, type Hold } from "./gate/holds.ts";
import { checkPause, readPauseWords, type PauseWords } from "./pause-words.ts";
import type { ThreadCache } from "./threads/thread-cache.ts";
import type { IndexRef } from "../storage/index.ts";
import type { EngineDeps } from "./deps.ts";

/** Queries and admin actions that span all threads: pending approvals, grants and `pause`. */
export class Controls {
  readonly #deps: EngineDeps;
  readonly #threads: ThreadCache;

  constructor(deps: EngineDeps, threads: ThreadCache) {
    this.#threads = threads;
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

  /** Every pending approval that a person asked for or edited. */
  askedBy(user: string): Promise<Approval[]> {
    return this.#listed([indexes.askedBy(user)]);
  }

  /** A person's calls that some pauses hold, or that wait behind such a call, oldest first. */
  async heldFor(user: string, holds: Hold[]): Promise<{ run: Run; call: Call }[]> {
    if (holds.length === 0) return [];
    const { store } = this.#deps;
    const isPaused = nameMatcher(holds.map(({ pattern }) => pattern));
    const held: { run: Run; call: Call }[] = [];
    const ended: string[] = [];
    for (const entry of await store.members(heldCalls(user), { lowestFirst: true })) {
      const [id = "", ...rest] = entry.split(" ");
      const thread = await this.#threads.read(rest.join(" "));
      const call = thread.calls.get(id);
      const run = openRunOf(thread, call);
      if (!call || !run) ended.push(entry);
      else if (call.heldAt && latestCalls(run).some(({ heldAt, tool }) => heldAt && isPaused(tool)))
        held.push({ run, call });
    }
    await store.write(...ended.map((entry) => heldCalls(user).remove(entry)));
    return held;
  }

  /** Every approval on which a person's vote would count. */
  async waitingFor(user: string): Promise<Approval[]> {
    const { directory, policy } = this.#deps;
    const entries = [user];
    for (const group of approverEntries(policy).filter((entry) => !directory.ids.isUserId(entry)))
      if (await isAmong(directory, user, [group])) entries.push(group);
    const counts = (approval: Approval): boolean =>
      approval.needs.some((need, index) => {
        const votes = votesFor(approval, index);
        const open =
          isUnconfirmed(approval) || (votes.length < need.quorum && !votes.some(({ by }) => by === user));
        return (
          open && mayVote(approval, need, user) && approversOf(need).some((entry) => entries.includes(entry))
        );
      });
    return (await this.#listed(entries.map((entry) => indexes.waitingFor(entry)))).filter(counts);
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
    const theirs = grants.filter((_, index) => concerns[index]);
    return validGrants(this.#deps, theirs);
  }

  async revoke(id: string, user: string): Promise<Grant> {
    const grant = (await this.grants(user)).find((each) => each.id === id);
    if (!grant)
      throw new Problem("no_grant", "You have no live grant with that id. Say `grants` to list them.");
    await this.#deps.store.write(...revocation(this.#deps.secrets, grant, user));
    return grant;
  }

  /** The pauses that are in force. */
  holds(): Promise<Hold[]> {
    return new Holds(this.#deps.store).read();
  }

  /** What the words after `pause` or `resume` mean, if they are about tools. */
  pauseWords(rest: string): PauseWords | undefined {
    return readPauseWords(this.#deps.toolbox, rest);
  }

  /** Holds the writes that match a pattern. It replaces an earlier pause of the same pattern. */
  async pause(words: PauseWords, by: string): Promise<void> {
    await this.#requireAdmin(by);
    const { pattern } = words;
    const until = checkPause(this.#deps.toolbox, words);
    const detail = { pattern, until: until && new Date(until).toISOString() };
    await this.#changeHolds({ type: "pause", actor: by, detail }, (holds) => [
      ...holds.filter((hold) => hold.pattern !== pattern),
      { pattern, by, until },
    ]);
  }

  /** Ends each pause that a pattern covers. */
  async resume({ pattern }: PauseWords, by: string): Promise<void> {
    await this.#requireAdmin(by);
    await this.#changeHolds({ type: "resume", actor: by, detail: { pattern } }, (holds) =>
      holds.filter((hold) => !nameMatcher([pattern])(hold.pattern)),
    );
  }

  #changeHolds(facts: AuditFacts, change: (holds: Hold[]) => Hold[]): Promise<void> {
    const { store, secrets } = this.#deps;
    return store.transact(async (transaction) => {
      const before = new Holds(store);
      const holds = change(await before.read());
      const all = holds.find(({ pattern, until }) => pattern === "*" && until === undefined);
      const rest = holds.filter((hold) => hold !== all);
      transaction.require(...before.guards);
      transaction.write(
        all ? pausedBy.put(all.by) : pausedBy.delete(),
        rest.length > 0 ? partialHolds.put({ holds: rest }) : partialHolds.delete(),
        audit(secrets, facts),
      );
    });
  }

  async #requireAdmin(user: string): Promise<void> {
    const { directory, policy } = this.#deps;
    if (!(await isAmong(directory, user, policy.admins, true))) {
      throw new Problem(
        "not_admin",
        "Only the people listed under `admins` in the config can pause and resume writes.",
      );
    }
  }

  async #listed(lists: IndexRef[], limit?: number): Promise<Approval[]> {
    const { store } = this.#deps;
    const ids = await Promise.all(lists.map((index) => store.members(index, { limit })));
    const approvals = await loadApprovals(store, [...new Set(ids.flat())]);
    return approvals.sort((a, b) => b.createdAt - a.createdAt).slice(0, limit);
  }
}
