import { messageOf } from "../../core/errors.ts";
import { ModelError, type ModelFailure } from "../../core/model.ts";
import { clip } from "../../core/words.ts";

/** The ways in which any provider fails, each with what to do about it and whether to try again. */

export interface Refusal {
  provider: string;
  model: string;
  status: number;
  message: string;
  outOfCredit?: boolean;
  afterMs?: number;
  /** Where an admin sets the key. */
  keySetting: string;
}

const LONGEST_QUOTE = 400;
const TRANSIENT_STATUSES = [408, 429, 500, 502, 503, 504, 529];
const TOO_LONG =
  /context.(?:length|size|window)|exceeds the maximum number of tokens|(?:prompt|input) is too long/i;

const BAD_SIGNATURE =
  /thought.signature|signature\W* in \W*thinking|`thinking`.* blocks?\b|encrypted content/i;

/** Opens a message with the provider's own words. */
export function quoted(provider: string, status: number, message: string): string {
  return `${provider} answered ${status}: ${clip(message, LONGEST_QUOTE)}\n\n`;
}

export function refused(refusal: Refusal): ModelError {
  const { provider, status, message, afterMs } = refusal;
  const [code, advice] = diagnose(refusal);
  const retry = code === "model_busy" ? { afterMs } : undefined;
  const answer = { status, words: clip(message, LONGEST_QUOTE) };
  return new ModelError(code, quoted(provider, status, message) + advice, retry, answer);
}

function diagnose({ model, status, message, outOfCredit, keySetting }: Refusal): [ModelFailure, string] {
  if (outOfCredit)
    return [
      "model_quota",
      `The account for ${model} is out of credit. An admin can top it up. Typed commands still work: say \`help\`.`,
    ];
  if (TRANSIENT_STATUSES.includes(status)) return ["model_busy", "Ask again in a minute."];
  if (status === 401 || status === 403 || /API key/i.test(message))
    return ["model_auth", `An admin should check ${keySetting}.`];
  if (message.includes("v1/responses") && /\b(?:use|only supported in)\b/i.test(message))
    return ["model_refused", "An admin should set `api: responses` under the config's `model`."];
  if (status === 404 || status < 400)
    return ["model_unknown", `An admin should check \`model: ${model}\` in the config.`];
  if (status === 413 || TOO_LONG.test(message))
    return ["model_overflow", "Say `new` to start afresh, and ask for less at a time."];
  const advice = "Say `new` and ask again; if it persists, tell an admin.";
  if (BAD_SIGNATURE.test(message)) return ["model_signature", advice];
  return [status === 400 || status === 422 ? "model_invalid" : "model_refused", advice];
}

export function unreachable(provider: string, error: unknown): ModelError {
  return new ModelError(
    "model_unreachable",
    `The connection to ${provider} failed (${messageOf(error)}). Ask again; if it persists, check the network.`,
    {},
  );
}

const MALFORMED = {
  broken: "broke off in the middle of its reply",
  empty: "gave an empty reply",
  call: "made a tool call that could not be read",
  glitch: "could not finish its reply",
};

export function malformed(provider: string, flaw: keyof typeof MALFORMED, reason?: string): ModelError {
  const message = `${provider} ${MALFORMED[flaw]}${reason ? ` (${reason})` : ""}. Ask again, perhaps in other words.`;
  return new ModelError("model_flawed", message, { afterMs: 0 });
}

export function blocked(provider: string, reason: string): ModelError {
  return new ModelError(
    "model_blocked",
    `${provider} declined to answer (${reason}). Put the request another way, or use a typed command: say \`help\`.`,
  );
}
