import type { Change, Store } from "../../core/store.ts";

const indexOf = (user: string): string => `accounts:${user}`;
const keyOf = (user: string, toolset: string): string => `account:${user}:${toolset}`;

function removal(user: string, toolset: string): Change[] {
  return [
    { do: "delete", key: keyOf(user, toolset) },
    { do: "unindex", index: indexOf(user), member: toolset },
  ];
}

/** Erases every token that a person has connected, and returns for how many toolsets. It needs no key. */
export async function forgetTokens(store: Store, user: string): Promise<number> {
  const toolsets = await store.members(indexOf(user));
  await store.commit(
    [],
    toolsets.flatMap((toolset) => removal(user, toolset)),
  );
  return toolsets.length;
}
