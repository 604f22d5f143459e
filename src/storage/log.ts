import { change, guard, type Change, type Guard, type Lifetime } from "./backend.ts";
import { jsonCodec, type Codec, type Format } from "./codec.ts";

export interface LogEntry<T> {
  /** Undefined if the entry cannot be read. It still has its position. */
  value: T | undefined;
  /** As it is stored. */
  text: string;
}

/** An append-only list. Read it through the `Store`. */
export class LogRef<T> {
  readonly key: string;
  readonly codec: Codec<T>;
  readonly #ttl: Lifetime;

  constructor(key: string, codec: Codec<T>, ttl: Lifetime) {
    this.key = key;
    this.codec = codec;
    this.#ttl = ttl;
  }

  /** Also returns the entry as a later read would give it. */
  append(value: T): { change: Change; entry: LogEntry<T> } {
    const text = this.codec.encode(value);
    return {
      change: change({ do: "append", log: this.key, entry: text }),
      entry: { value: this.codec.decode(text), text },
    };
  }

  /** Starts the log's lifetime: the declared one, unless another is given. Until then it is kept. */
  expire(ttl = this.#ttl): Change {
    return change({ do: "expire", of: "log", key: this.key, ttl });
  }

  delete(): Change {
    return this.expire(0);
  }

  hasLength(count: number): Guard {
    return guard({ is: "entries", log: this.key, count });
  }

  /** How many entries some changes would add. */
  countAppends(changes: readonly Change[]): number {
    return changes.filter((each) => each.do === "append" && each.log === this.key).length;
  }
}

/** Declares a kind of log, and its entries. */
export function defineLog<T extends object, Id extends unknown[]>(
  declaration: Format<T> & { key: (...id: Id) => string; ttl: Lifetime },
): (...id: Id) => LogRef<T> {
  const codec = jsonCodec(declaration);
  return (...id) => new LogRef(declaration.key(...id), codec, declaration.ttl);
}
