import { change, guard, type Address, type Change, type Guard, type Lifetime } from "./backend.ts";
import { jsonCodec, TEXT, type Codec, type Format } from "./codec.ts";

/** The text behind each object that was read or written. Encoding it again could give other text. */
const storedAs = new WeakMap<object, string>();

/** One stored value. Read it through the `Store`; its methods only describe changes and guards for a commit. */
export class RecordRef<T> {
  readonly address: Address;
  readonly #codec: Codec<T>;
  readonly #ttl: (value: T) => Lifetime;

  constructor(address: Address, codec: Codec<T>, ttl: (value: T) => Lifetime) {
    this.address = address;
    this.#codec = codec;
    this.#ttl = ttl;
  }

  put(value: T): Change {
    const text = this.#codec.encode(value);
    if (value instanceof Object) storedAs.set(value, text);
    return change({ do: "put", ...this.address, value: text, ttl: this.#ttl(value) });
  }

  delete(): Change {
    return change({ do: "delete", ...this.address });
  }

  /** Starts a new lifetime for the record, if it exists. */
  expire(ttl: Lifetime): Change {
    return change({ do: "expire", of: "record", key: this.address.key, ttl });
  }

  /** Holds while nothing is stored. A record that cannot be read fails it, so after a read use `Snapshot.unchanged`. */
  isAbsent(): Guard {
    return guard({ is: "record", ...this.address, value: undefined });
  }

  /** Holds while the record is `value`. An object must be the one read or put. */
  is(value: T): Guard {
    const text = typeof value === "string" ? value : storedAs.get(value as object);
    if (text === undefined)
      throw new Error(`A guard on ${this.address.key} needs the value that was read, and not a copy.`);
    return guard({ is: "record", ...this.address, value: text });
  }

  decode(text: string): T {
    const value = this.#codec.decode(text);
    if (value instanceof Object) storedAs.set(value, text);
    return value;
  }
}

interface Keyed<T, Id extends unknown[]> {
  key: (...id: Id) => string;
  /** Counted from each `put`. */
  ttl: Lifetime | ((value: T, ...id: Id) => Lifetime);
}

function define<T, Id extends unknown[]>(
  { key, ttl }: Keyed<T, Id>,
  codec: Codec<T>,
): (...id: Id) => RecordRef<T> {
  return (...id) =>
    new RecordRef({ key: key(...id) }, codec, (value) =>
      typeof ttl === "function" ? ttl(value, ...id) : ttl,
    );
}

/** Declares a kind of record that holds an object. */
export function defineRecord<T extends object, Id extends unknown[]>(
  declaration: Format<T> & Keyed<NoInfer<T>, Id>,
): (...id: Id) => RecordRef<T> {
  return define(declaration, jsonCodec(declaration));
}

/** Declares a kind of record that holds plain text, which needs no schema and can always be read. */
export function defineText<Id extends unknown[]>(
  declaration: Keyed<string, Id>,
): (...id: Id) => RecordRef<string> {
  return define(declaration, TEXT);
}

/** Records that are kept together, so that `Store.values` can list them all. They cannot expire. */
export interface Collection<T> {
  (id: string): RecordRef<T>;
  key: string;
}

export function defineCollection(declaration: { key: string; ttl: "forever" }): Collection<string>;
export function defineCollection<T extends object>(
  declaration: Format<T> & { key: string; ttl: "forever" },
): Collection<T>;
export function defineCollection(
  declaration: { key: string; ttl: "forever" } & (Format<object> | { schema?: undefined }),
): Collection<object> | Collection<string> {
  const { key, ttl } = declaration;
  const of = <T>(codec: Codec<T>): Collection<T> =>
    Object.assign((field: string) => new RecordRef({ key, field }, codec, () => ttl), { key });
  return declaration.schema ? of(jsonCodec(declaration)) : of(TEXT);
}
