export interface Release {
  version: string;
  by: string;
  description: string;
  /** What goes wrong with request number `n`, if anything. */
  fault?: (n: number) => string | undefined;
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
} satisfies Record<string, Release[]>;

export type ServiceName = keyof typeof HISTORY;

/** The next minor version, which fails every third request while its health check still passes. */
export function badRelease(latest: string): Release {
  const version = latest.replace(/\.(\d+)\.\d+$/, (_, minor: string) => `.${Number(minor) + 1}.0`);
  return {
    version,
    by: "dave",
    description: "Use the new price table",
    fault: (n) =>
      n % 3 === 0
        ? "TypeError: Cannot read properties of undefined (reading 'currency') at priceOf (prices.js:41)"
        : undefined,
  };
}
