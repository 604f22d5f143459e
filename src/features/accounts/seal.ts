import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from "node:crypto";

const CIPHER = "aes-256-gcm";
const FORMAT = "v1";

/** Encrypts records. Each is bound to a label, so one that is copied to another person's key does not open. */
export class Seal {
  /** The first encrypts. The others still open older records, which is how a key is rotated. */
  readonly #keys: Buffer[];

  constructor(secrets: string[]) {
    this.#keys = secrets.map((secret) =>
      Buffer.from(hkdfSync("sha256", secret, "", "countersign accounts", 32)),
    );
  }

  close(label: string, value: unknown): string {
    const nonce = randomBytes(12);
    const cipher = createCipheriv(CIPHER, this.#keys[0] ?? "", nonce).setAAD(Buffer.from(label));
    const body = Buffer.concat([cipher.update(JSON.stringify(value)), cipher.final()]);
    return [FORMAT, ...[nonce, cipher.getAuthTag(), body].map((part) => part.toString("base64url"))].join(
      ".",
    );
  }

  /** Nothing, if there is no record or no key opens it. */
  open(label: string, sealed: string | undefined): unknown {
    const [, nonce, tag, body] = (sealed ?? "").split(".").map((part) => Buffer.from(part, "base64url"));
    if (!nonce || !tag || !body) return undefined;
    for (const key of this.#keys) {
      try {
        const decipher = createDecipheriv(CIPHER, key, nonce, { authTagLength: 16 });
        decipher.setAAD(Buffer.from(label)).setAuthTag(tag);
        return JSON.parse(Buffer.concat([decipher.update(body), decipher.final()]).toString());
      } catch {
        // It may be under the next key.
      }
    }
    return undefined;
  }
}
