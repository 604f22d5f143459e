const TOKEN_SHAPES = new RegExp(
  [
    /-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[\s\S]*?(?:-----END [A-Z ]{0,20}PRIVATE KEY-----|$)/,
    /\b(?:xox[abeoprs]|xapp)-[\w-]{10,}/,
    /\bhooks\.slack\.com\/services\/[\w/]{20,}/,
    /\b(?:gh[opsur]_|github_pat_|glpat-|npm_)[\w-]{20,}/,
    /\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/,
    /\b(?:AIza|ya29\.)[\w-]{30,}/,
    /\b[rs]k_(?:live|test)_\w{16,}/,
    /\bsk-[\w-]{32,}/,
    /(?<![\w-])eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}/,
    /(?<=:\/\/[^\s:/@]{0,64}:)[^\s/@]{3,256}(?=@)/,
  ]
    .map((shape) => shape.source)
    .join("|"),
  "g",
);

/** Anything shorter would mask ordinary words and numbers. */
const SHORTEST_SECRET = 6;

/** Masks by value, never by an argument's name, which whoever makes the call could choose. */
export class Secrets {
  #values: string[] = [];

  add(secret: string): void {
    if (secret.length < SHORTEST_SECRET || this.#values.includes(secret)) return;
    const spellings = [secret, JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret)];
    // Longest first, so that a secret inside another leaves none of the longer one showing.
    this.#values = [...new Set([...this.#values, ...spellings])].sort((a, b) => b.length - a.length);
  }

  /** Hides the secrets in our own configuration, which nobody may see. */
  readonly hideOwn = (text: string): string =>
    this.#values.reduce((result, secret) => result.replaceAll(secret, "[secret]"), text);

  /** Also hides whatever looks like a token, for channels and logs. */
  readonly hideAll = (text: string): string => this.hideOwn(text).replace(TOKEN_SHAPES, "[masked]");
}
