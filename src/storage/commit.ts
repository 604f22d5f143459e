import type { Change, Guard } from "./backend.ts";

/** All or part of a commit: changes, and the guards that they depend on. */
export interface Commit {
  guards: Guard[];
  changes: Change[];
}

export function combine(...parts: (Partial<Commit> | undefined)[]): Commit {
  return {
    guards: parts.flatMap((part) => part?.guards ?? []),
    changes: parts.flatMap((part) => part?.changes ?? []),
  };
}
