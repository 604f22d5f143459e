export interface Release {
  version: string;
  by: string;
  description: string;
  /** The error with which every third request fails, while the health check still passes. */
  bug?: string;
}

/** What each service has shipped so far, oldest first. */
export const HISTORY = {
  checkout: [
    { version: "v2.13.0", by: "carol", description: "Show delivery dates in the basket" },
    { version: "v2.14.0", by: "bob", description: "Remember the last address" },
  ],
  payments: [
    { version: "v5.2.0", by: "alice", description: "Retry declined cards once" },
    { version: "v5.3.0", by: "alice", description: "Add refunds to the ledger export" },
  ],
  search: [
    { version: "v1.8.0", by: "bob", description: "Rank by stock level" },
    { version: "v1.9.0", by: "carol", description: "Forgive one typo" },
  ],
  postgres: [
    { version: "v16.3.0", by: "alice", description: "Minor upgrade" },
    { version: "v16.4.0", by: "alice", description: "Minor upgrade" },
  ],
} satisfies Record<string, Release[]>;

export type ServiceName = keyof typeof HISTORY;

export type Change = Omit<Release, "version">;

export const BAD_CHANGE: Change = {
  by: "dave",
  description: "Use the new price table",
  bug: "TypeError: Cannot read properties of undefined (reading 'currency') at priceOf (prices.js:41)",
};

export const HARMLESS_CHANGE: Change = { by: "carol", description: "Reword the empty basket" };

export function nextVersion(latest: string): string {
  return latest.replace(/\.(\d+)\.\d+$/, (_, minor: string) => `.${Number(minor) + 1}.0`);
}
