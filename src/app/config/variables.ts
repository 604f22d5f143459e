import type { Secrets } from "../../core/secrets.ts";
import type { Environment } from "../../core/environment.ts";

const SECRET_NAME =
  /token|secret|passw|passphrase|credential|cookie|bearer|authorization|api-?key|(?:^|[_-])(?:key|pat|pass|pwd|auth|dsn|webhook)(?:$|[_-]url$)/i;

const NOT_SECRET = /_(?:file|path|credentials)$|^(?:token|authorization)_url$|tokens(?:_per_\w+)?$/i;

/** Fills in `${NAME}` and `${NAME:-default}`. `$${` stands for `${` itself. Returns the names that are not set. */
export function substitute(
  value: string,
  env: Environment,
  onValue: (name: string, value: string) => void,
): { text: string; unset: string[] } {
  const unset: string[] = [];
  const text = value.replace(
    /\$(\$)?\{(\w+)(?::-([^}]*))?\}/g,
    (whole, escaped: string | undefined, name: string, fallback: string | undefined) => {
      if (escaped) return whole.slice(1);
      const found = env[name];
      if (found !== undefined) onValue(name, found);
      else if (fallback === undefined) unset.push(name);
      return found ?? fallback ?? "";
    },
  );
  return { text, unset };
}

/** Marks a value for masking if its name says that it is a secret, and the password in it if it is a URL. */
export function learnSecret(secrets: Secrets, name: string, value: string): void {
  const isKindOfAuth = name === "auth" && /^\s*(?:google|per.user)\s*$/i.test(value);
  if (SECRET_NAME.test(name) && !NOT_SECRET.test(name) && !isKindOfAuth) {
    // Keys are sent without the space or line end that they were pasted with.
    secrets.add(value.trim());
    secrets.add(value.trim().replace(/^(?:bearer|basic|token)\s+/i, ""));
  }
  const password = /:\/\/[^\s:/@]*:([^\s/@]+)@/.exec(value)?.[1];
  if (password) secrets.add(password);
}
