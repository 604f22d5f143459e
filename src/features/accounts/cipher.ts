import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from "node:crypto";
import type { z } from "zod";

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

  /** Nothing, if there is no record, no key decrypts it, or it does not fit the schema. */
  decrypt<T>(label: string, encrypted: string | undefined, schema: z.ZodType<T>): T | undefined {
    const [, nonce, tag, body] = (encrypted ?? "").split(".").map((part) => Buffer.from(part, "base64url"));
    if (!nonce || !tag || !body) return undefined;
    for (const key of this.#keys) {
      try {
        const decipher = createDecipheriv(ALGORITHM, key, nonce, { authTagLength: 16 });
        decipher.setAAD(Buffer.from(label)).setAuthTag(tag);
        return schema.parse(JSON.parse(Buffer.concat([decipher.update(body), decipher.final()]).toString()));
      } catch {
        // It may be under the next key.
      }
    }
    return undefined;
  }
}
