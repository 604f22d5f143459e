import { z } from "zod";
import { nameMatcher } from "../../core/patterns.ts";
import { defineIndex, defineRecord, defineText, type Guard, type Store } from "../../storage/index.ts";

/** The id of whoever paused all writes, until someone resumes them. */
export const pausedBy = defineText({ key: () => "paused", ttl: "forever" })();

const Hold = z.object({ pattern: z.string(), by: z.string(), until: z.number().optional() });
/** An admin's `pause` of the writes that match a pattern. */
export type Hold = z.infer<typeof Hold>;

/** The pauses that are of some tools only, or for some time only. */
export const partialHolds = defineRecord({
  key: () => "paused:tools",
  schema: z.object({ holds: z.array(Hold) }),
  version: 1,
  ttl: ({ holds }) => {
    const last = Math.max(...holds.map(({ until }) => until ?? Infinity));
    return last === Infinity ? "forever" : last - Date.now();
  },
})();

/** The calls of a person that a pause has held, as `CALL THREAD`. The thread's log says whether each is still held. */
export const heldCalls = defineIndex({ key: (user: string) => `held-for:${user}`, ttl: "retention" });

function isLive({ until = Infinity }: Hold): boolean {
  return until > Date.now();
}

/** What one worker knows of the pauses. It assumes that there are none until a guard fails, which saves a read. */
export class Holds {
  readonly #store: Store;
  #known: Hold[] = [];
  /** They hold while the pauses are as last read. */
  guards: Guard[] = [pausedBy.isAbsent(), partialHolds.isAbsent()];

  constructor(store: Store) {
    this.#store = store;
  }

  async read(): Promise<Hold[]> {
    const [all, some] = await Promise.all([this.#store.read(pausedBy), this.#store.read(partialHolds)]);
    this.guards = [all.unchanged, some.unchanged];
    // A pause that cannot be read may have been of any tool, so it holds them all.
    const by = all.value || (some.unreadable && "a pause that cannot be read");
    this.#known = [...(by ? [{ pattern: "*", by }] : []), ...(some.value?.holds ?? [])];
    return this.#known.filter(isLive);
  }

  /** The pause that holds a tool. It reads again only if the last reading had one, or if `fresh` is set. */
  async on(tool: string, fresh = false): Promise<Hold | undefined> {
    const applies = (hold: Hold): boolean => isLive(hold) && nameMatcher([hold.pattern])(tool);
    return fresh || this.#known.some(applies) ? (await this.read()).find(applies) : undefined;
  }
}
