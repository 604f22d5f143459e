import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from "node:crypto";
import type { z } from "zod";
import type { RecordRef, Snapshot, Store } from "../../storage/index.ts";

const ALGORITHM = "aes-256-gcm";
const FORMAT = "v1";

/** Encrypts records. Each is bound to a label, so one that is copied to another person's key cannot be decrypted. */
export class Cipher {
  /** The first encrypts. The others still decrypt older records, which is how a key is rotated. */
  readonly #keys: Buffer[];

  constructor(secrets: string[]) {
    this.#keys = secrets.map((secret) =>
      Buffer.from(hkdfSync("sha256", secret, "", "countersign accounts", 32)),
    );
  }

  encrypt(label: string, value: unknown): string {
    const nonce = randomBytes(12);
    const cipher = createCipheriv(ALGORITHM, this.#keys[0] ?? "", nonce).setAAD(Buffer.from(label));
    const body = Buffer.concat([cipher.update(JSON.stringify(value)), cipher.final()]);
    return [FORMAT, ...[nonce, cipher.getAuthTag(), body].map((part) => part.toString("base64url"))].join(
      ".",
    );
  }

  /** It has no value if there is no record, no key decrypts it, or it does not fit the schema. */
  async read<T>(
    store: Store,
    record: RecordRef<string>,
    label: string,
    schema: z.ZodType<T>,
  ): Promise<Snapshot<T>> {
    const { value: encrypted, unchanged } = await store.read(record);
    const json = this.#decrypt(label, encrypted);
    const value = json === undefined ? undefined : store.parseDecrypted(record, schema, json);
    return { value, unreadable: encrypted !== undefined && value === undefined, unchanged };
  }

  #decrypt(label: string, encrypted = ""): string | undefined {
    const [, nonce, tag, body] = encrypted.split(".").map((part) => Buffer.from(part, "base64url"));
    if (!nonce || !tag || !body) return undefined;
    for (const key of this.#keys) {
      try {
        const decipher = createDecipheriv(ALGORITHM, key, nonce, { authTagLength: 16 });
        decipher.setAAD(Buffer.from(label)).setAuthTag(tag);
        return Buffer.concat([decipher.update(body), decipher.final()]).toString();
      } catch {
        // It may be under the next key.
      }
    }
    return undefined;
  }
}
