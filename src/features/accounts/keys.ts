import type { Change } from "../../storage/index.ts";

/** Where a person's accounts are stored. */

/** The toolsets for which anything is stored. */
export const toolsetsOf = (user: string): string => `accounts:${user}`;
export const accountKey = (user: string, toolset: string): string => `account:${user}:${toolset}`;
export const listingKey = (user: string, toolset: string): string => `listing:${user}:${toolset}`;
export const unconfirmedKey = (user: string, toolset: string): string => `unconfirmed:${user}:${toolset}`;

export function indexing(user: string, toolset: string): Change {
  return { do: "index", index: toolsetsOf(user), member: toolset, score: Date.now() };
}

export function removal(user: string, toolset: string): Change[] {
  return [
    ...[accountKey, listingKey, unconfirmedKey].map((keyOf): Change => ({
      do: "delete",
      key: keyOf(user, toolset),
    })),
    { do: "unindex", index: toolsetsOf(user), member: toolset },
  ];
}
