import { escapeRegExp } from "./words.ts";

// Each pattern matches only characters that can be part of a secret. Otherwise a mask could hide a command from its
// approver.

const TOKEN_SHAPES = new RegExp(
  [
    /\b(?:xox[abeoprs]|xapp)-[\w-]{10,}/,
    /\bhooks\.slack\.com\/services\/[\w/]{20,}/,
    /\b(?:gh[opsur]_|github_pat_|glpat-)[\w-]{20,}/,
    /\bnpm_[A-Za-z\d]{20,}/,
    /\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/,
    /\b(?:AIza|ya29\.)[\w-]{30,}/,
    /\b[rs]k_(?:live|test)_\w{16,}/,
    // Without a long unbroken stretch it is a name, such as a host's.
    /\bsk-(?=[\w-]{0,100}?[A-Za-z\d]{16})[\w-]{32,}/,
    /(?<![\w-])eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}/,
    // The password in a URL, up to anything that a shell would act on. A port is no password.
    /(?<=:\/\/[^\s:/@[]{0,64}:)(?!\d{1,5}[?#,;&|<>(){}`'"\\])[^\s/@;&|<>(){}`'"\\]{3,256}(?=[^\s/@]{0,256}@)/,
  ]
    .map((shape) => shape.source)
    .join("|"),
  "g",
);

/** From a private key's first line to its last, or to the end of a text that was cut short. */
const KEY_BLOCK = /-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[^]*?(?:-----END |$)/g;

/** A key's lines are long, and base64, which unlike a path or a digest has capitals. Only the last may be short. */
const KEY_LINES = (() => {
  // A line end, with any marks that quote the next line or make it a comment.
  const gap = String.raw`(?:\s|\\{1,4}[rn])(?:[\s>#]|&gt;|\\{1,4}[rn]){0,80}`;
  const line = String.raw`(?=[a-z\d+/\\]{0,39}[A-Z])(?:[A-Za-z\d+=]|\\?/){40,8192}`;
  const last = String.raw`(?=[a-z/]{0,39}[A-Z\d+=])[A-Za-z\d+/=]{1,39}(?=(?:${gap})?(?:-----END |$))`;
  return new RegExp(
    String.raw`(?<=[^A-Za-z\d\\]|\\[rn])${line}(?:${gap}${line}){0,200}(?:${gap}${last})?`,
    "g",
  );
})();

const MASK = "[masked]";

/** Anything shorter turns up by chance, so it is masked only where it stands alone. */
const SHORTEST_ANYWHERE = 6;

/** Such as `admin`, `eu-1`, `1234` or `30s`. Masking each one would hide ordinary text, and give the secret away. */
const ORDINARY = /^(?:.{1,3}|[a-z]+[-_.]?(?:[a-z]+|[\d.]+)|[\d.]+[a-z]{0,2})$/i;
const SWITCH = /^(?:true|false|yes|no|on|off|none|null|[01]?)$/i;

/** What comes before a credential: its name, a scheme of `Authorization`, or the user in a URL. A bare `key` may be a project's. */
const LABEL = String.raw`(?:(?:token|secret|(?:api|access|secret|[?&])[-_]?key|pass(?:word|wd|phrase)?|pwd|auth|authorization)[\\"']{0,3} ?[=:] ?[\\"']{0,3}|(?:bearer|--password) |://[^\s:/@]{0,64}:)`;

function shortSecret(secret: string): RegExp {
  const literal = escapeRegExp(secret);
  const before = ORDINARY.test(secret) ? `(?<=${LABEL}${literal})` : String.raw`(?<!\w${literal})`;
  return new RegExp(String.raw`${literal}${before}(?![-.]?\w)`, "gi");
}

function maskEach(secrets: (string | RegExp)[], text: string): string {
  return secrets.reduce<string>((result, secret) => result.replaceAll(secret, "[secret]"), text);
}

/** Masks by value, never by an argument's name, which whoever makes the call could choose. */
export class Secrets {
  #values: string[] = [];
  readonly #short = new Map<string, RegExp>();

  add(secret: string): void {
    if (SWITCH.test(secret) || this.#values.includes(secret)) return;
    if (secret.length < SHORTEST_ANYWHERE) return void this.#short.set(secret, shortSecret(secret));
    const spellings = [secret, JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret)];
    // Longest first, so that a secret inside another leaves none of the longer one showing.
    this.#values = [...new Set([...this.#values, ...spellings])].sort((a, b) => b.length - a.length);
  }

  /** For digests that are stored, which must not change with the guesses that short secrets need. */
  readonly maskLongSecrets = (text: string): string => maskEach(this.#values, text);

  /** Hides the secrets in our own configuration, which nobody may see. */
  readonly maskConfiguredSecrets = (text: string): string =>
    maskEach([...this.#values, ...this.#short.values()], text);

  /** Also hides whatever looks like a token, for channels and logs. */
  readonly maskSecretsAndTokens = (text: string): string =>
    this.maskConfiguredSecrets(text)
      .replace(KEY_BLOCK, (block) => block.replace(KEY_LINES, MASK))
      .replace(TOKEN_SHAPES, MASK);
}
