import { messageOf } from "../../core/errors.ts";
import { ModelError } from "../../core/model.ts";
import { clip } from "../../core/words.ts";

/** The ways in which any provider fails, each with what to do about it and whether to try again. */

export interface Refusal {
  provider: string;
  model: string;
  status: number;
  message: string;
  afterMs?: number;
  /** Where an admin sets the key. */
  keySetting: string;
}

const TRANSIENT_STATUSES = [408, 429, 500, 502, 503, 504, 529];
const TOO_LONG =
  /context.(?:length|size|window)|exceeds the maximum number of tokens|(?:prompt|input) is too long/i;

export function refused({ provider, model, status, message, afterMs, keySetting }: Refusal): ModelError {
  const said = `${provider} answered ${status}: ${clip(message, 400)}\n\n`;
  if (TRANSIENT_STATUSES.includes(status))
    return new ModelError("model_busy", `${said}Ask again in a minute.`, { afterMs });
  if (status === 401 || status === 403 || /API key/i.test(message))
    return new ModelError("model_auth", `${said}An admin should check ${keySetting}.`);
  if (status === 404 || status < 400)
    return new ModelError("model_unknown", `${said}An admin should check \`model: ${model}\` in the config.`);
  if (status === 413 || TOO_LONG.test(message))
    return new ModelError(
      "model_overflow",
      `${said}Say \`new\` to start afresh, and ask for less at a time.`,
    );
  return new ModelError(
    status === 400 || status === 422 ? "model_invalid" : "model_refused",
    `${said}Say \`new\` and ask again; if it persists, tell an admin.`,
  );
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
};

export function malformed(provider: string, flaw: keyof typeof MALFORMED): ModelError {
  return new ModelError(
    "model_flawed",
    `${provider} ${MALFORMED[flaw]}. Ask again, perhaps in other words.`,
    {
      afterMs: 0,
    },
  );
}

export function blocked(provider: string, reason: string): ModelError {
  return new ModelError(
    "model_blocked",
    `${provider} declined to answer (${reason}). Put the request another way, or use a typed command: say \`help\`.`,
  );
}
