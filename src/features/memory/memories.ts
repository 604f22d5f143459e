import { Problem } from "../../core/errors.ts";
import type { Change, Store } from "../../storage/index.ts";
import { isPersonal } from "./scopes.ts";

const MOST_IN_A_SCOPE = 50;

export type Memory = { id: string; text: string; by: string; author: string; at: number };

export type Scoped = Memory & { scope: string };

/** A memory as an item of a list that people read. */
export function lineOf({ id, text, author, scope }: Scoped): string {
  return `- \`${id}\` ${text}${isPersonal(scope) ? "" : ` (from ${author})`}`;
}

const listKey = (scope: string): string => `memory:${scope}`;

/** A scope's memories as a model reads them. Threads point to this record and hold no copy, so deleting is final. */
export const textKey = (scope: string): string => `memory:${scope}:text`;

/** Lists the scopes that hold something by a person. */
const indexOf = (user: string): string => `memory:by:${user}`;

function parse(record: string | undefined): Memory[] {
  return record ? (JSON.parse(record) as { v: 1; memories: Memory[] }).memories : [];
}

/** What people have asked to have remembered. It does not expire. */
export class Memories {
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
  }

  async in(scopes: string[]): Promise<Scoped[]> {
    const records = await this.#store.getMany(scopes.map(listKey));
    return scopes.flatMap((scope, index) => parse(records[index]).map((memory) => ({ ...memory, scope })));
  }

  /** All that a person has written, for themselves or for a channel. */
  async by(user: string): Promise<Scoped[]> {
    return (await this.in(await this.#store.members(indexOf(user)))).filter(({ by }) => by === user);
  }

  /** Returns the memory as it is kept, which is an earlier one if that says the same. */
  async add(scope: string, memory: Memory): Promise<Memory> {
    const isSame = ({ text }: Memory): boolean => text.toLowerCase() === memory.text.toLowerCase();
    const kept = await this.#revise(scope, (memories) => {
      if (memories.some(isSame)) return memories;
      if (memories.length < MOST_IN_A_SCOPE) return [...memories, memory];
      throw new Problem(
        "memory_full",
        `I can keep ${MOST_IN_A_SCOPE} of these. Say \`memories\`, and \`forget\` one to make room.`,
      );
    });
    return kept.find(isSame) ?? memory;
  }

  async remove(unwanted: Scoped[]): Promise<void> {
    const ids = new Set(unwanted.map(({ id }) => id));
    for (const scope of new Set(unwanted.map((memory) => memory.scope)))
      await this.#revise(scope, (memories) => memories.filter(({ id }) => !ids.has(id)));
  }

  /** Two threads can change one scope at once, so it starts again if the record has changed meanwhile. */
  async #revise(scope: string, change: (memories: Memory[]) => Memory[]): Promise<Memory[]> {
    const key = listKey(scope);
    for (;;) {
      const value = await this.#store.get(key);
      const before = parse(value);
      const after = change(before);
      if (!(await this.#store.commit([{ is: "record", key, value }], changesFor(scope, before, after))))
        return after;
    }
  }
}

function changesFor(scope: string, before: Memory[], memories: Memory[]): Change[] {
  const indexing = [...new Set([...before, ...memories].map(({ by }) => by))].map((user): Change =>
    memories.some(({ by }) => by === user)
      ? { do: "index", index: indexOf(user), member: scope, score: 0 }
      : { do: "unindex", index: indexOf(user), member: scope },
  );
  if (memories.length === 0)
    return [...indexing, { do: "delete", key: listKey(scope) }, { do: "delete", key: textKey(scope) }];
  const lines = memories.map(({ text, author }) =>
    isPersonal(scope) ? `- ${text}` : `- ${author}: ${text}`,
  );
  return [
    ...indexing,
    { do: "put", key: listKey(scope), value: JSON.stringify({ v: 1, memories }) },
    { do: "put", key: textKey(scope), value: lines.join("\n") },
  ];
}
