import { z } from "zod";
import { Problem } from "../../core/errors.ts";
import {
  defineIndex,
  defineRecord,
  defineText,
  type Change,
  type Preloaded,
  type Store,
} from "../../storage/index.ts";
import { isPersonal } from "./scopes.ts";

const MOST_IN_A_SCOPE = 50;

const Memory = z.object({
  id: z.string(),
  text: z.string(),
  by: z.string(),
  author: z.string(),
  at: z.number(),
});
type Memory = z.infer<typeof Memory>;

export type Scoped = Memory & { scope: string };

/** A memory as an item of a list that people read. */
export function lineOf({ id, text, author, scope }: Scoped): string {
  return `- \`${id}\` ${text}${isPersonal(scope) ? "" : ` (from ${author})`}`;
}

export const memoryList = defineRecord({
  key: (scope: string) => `memory:${scope}`,
  schema: z.object({ memories: z.array(Memory) }),
  version: 1,
  ttl: "forever",
});

/** A scope's memories as a model reads them. Threads point to this record and hold no copy, so deleting is final. */
export const memoryText = defineText({ key: (scope: string) => `memory:${scope}:text`, ttl: "forever" });

/** The scopes that hold something that a person wrote. */
const scopesBy = defineIndex({ key: (user: string) => `memory:by:${user}`, ttl: "forever" });

export async function memoriesIn(store: Store, scopes: string[], preloaded?: Preloaded): Promise<Scoped[]> {
  const records = await store.getMany(scopes.map(memoryList), preloaded);
  return scopes.flatMap((scope, index) =>
    (records[index]?.memories ?? []).map((memory) => ({ ...memory, scope })),
  );
}

/** All that a person has written, for themselves or for a channel. */
export async function memoriesBy(store: Store, user: string): Promise<Scoped[]> {
  return (await memoriesIn(store, await store.members(scopesBy(user)))).filter(({ by }) => by === user);
}

/** Returns the memory as it is kept, which is an earlier one if that says the same. */
export async function addMemory(store: Store, scope: string, memory: Memory): Promise<Memory> {
  const isSame = ({ text }: Memory): boolean => text.toLowerCase() === memory.text.toLowerCase();
  const kept = await revise(store, scope, (memories) => {
    if (memories.some(isSame)) return memories;
    if (memories.length < MOST_IN_A_SCOPE) return [...memories, memory];
    throw new Problem(
      "memory_full",
      `I can keep ${MOST_IN_A_SCOPE} of these. Say \`memories\`, and \`forget\` one to make room.`,
    );
  });
  return kept.find(isSame) ?? memory;
}

export async function removeMemories(store: Store, unwanted: Scoped[]): Promise<void> {
  const ids = new Set(unwanted.map(({ id }) => id));
  for (const scope of new Set(unwanted.map((memory) => memory.scope)))
    await revise(store, scope, (memories) => memories.filter(({ id }) => !ids.has(id)));
}

/** Deletes all that a person has written, and any list of their own that cannot be read. Returns how many were read. */
export async function eraseMemoriesBy(store: Store, user: string): Promise<number> {
  const written = await memoriesBy(store, user);
  await removeMemories(store, written);
  for (const scope of (await store.members(scopesBy(user))).filter(isPersonal))
    await store.write(...changesFor(scope, [], []), scopesBy(user).remove(scope));
  return written.length;
}

function revise(store: Store, scope: string, change: (memories: Memory[]) => Memory[]): Promise<Memory[]> {
  return store.transact(async ({ get, write }) => {
    const before = (await get(memoryList(scope)))?.memories ?? [];
    const after = change(before);
    write(...changesFor(scope, before, after));
    return after;
  });
}

function changesFor(scope: string, before: Memory[], memories: Memory[]): Change[] {
  const indexing = [...new Set([...before, ...memories].map(({ by }) => by))].map((user): Change =>
    memories.some(({ by }) => by === user) ? scopesBy(user).add(scope, 0) : scopesBy(user).remove(scope),
  );
  if (memories.length === 0) return [...indexing, memoryList(scope).delete(), memoryText(scope).delete()];
  const lines = memories.map(({ text, author }) =>
    isPersonal(scope) ? `- ${text}` : `- ${author}: ${text}`,
  );
  return [...indexing, memoryList(scope).put({ memories }), memoryText(scope).put(lines.join("\n"))];
}
