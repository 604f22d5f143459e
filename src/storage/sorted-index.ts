import { change, guard, type Change, type Guard, type Lifetime } from "./backend.ts";

/** A set of members in the order of their scores. Read it through the `Store`. */
export class IndexRef {
  readonly key: string;
  readonly #ttl: Lifetime;

  constructor(key: string, ttl: Lifetime) {
    this.key = key;
    this.#ttl = ttl;
  }

  add(member: string, score: number): Change {
    return change({ do: "index", index: this.key, member, score, ttl: this.#ttl });
  }

  remove(member: string): Change {
    return change({ do: "unindex", index: this.key, member });
  }

  removeBelow(score: number): Change {
    return change({ do: "trim", index: this.key, below: score });
  }

  /** Holds while fewer than `than` members have a score of `since` or more. The member `besides` is not counted. */
  hasFewer(than: number, { since, besides }: { since: number; besides: string }): Guard {
    return guard({ is: "fewer", index: this.key, since, than, besides });
  }
}

/** Declares a kind of index. Its `ttl` is counted from the latest `add`, and an empty index is gone. */
export function defineIndex<Id extends unknown[]>(declaration: {
  key: (...id: Id) => string;
  ttl: Lifetime | ((...id: Id) => Lifetime);
}): (...id: Id) => IndexRef {
  const { key, ttl } = declaration;
  return (...id) => new IndexRef(key(...id), typeof ttl === "function" ? ttl(...id) : ttl);
}
