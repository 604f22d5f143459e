import { ApiError } from "@google/genai";
import { messageOf } from "../../core/errors.ts";
import { ModelError } from "../../core/model.ts";
import { clip } from "../../core/words.ts";

interface ErrorBody {
  message?: string;
  details?: { retryDelay?: string; reason?: string; violations?: { quotaId?: string }[] }[];
}

const RETRYABLE = [408, 429, 500, 502, 503, 504];

/** Says what went wrong and what to do about it, and whether another attempt is worth making. */
export function modelErrorOf(error: unknown, model: string): ModelError {
  if (error instanceof ModelError) return error;
  if (!(error instanceof ApiError)) {
    const cause = messageOf(error);
    if (/credentials/i.test(cause))
      return new ModelError(
        "model_auth",
        `Google gave no credentials (${cause}). Check the Vertex AI settings.`,
      );
    return new ModelError(
      "model_unreachable",
      `The connection to Gemini failed (${cause}). Ask again; if it persists, check the network.`,
      {},
    );
  }
  const { status } = error;
  const { message = error.message, details = [] } = bodyOf(error.message);
  const said = `Gemini answered ${status}: ${clip(message, 400)}`;

  if (details.some(({ violations }) => violations?.some(({ quotaId }) => quotaId?.includes("PerDay")))) {
    return new ModelError(
      "model_quota",
      `The daily quota for ${model} is used up. Wait until tomorrow, or raise it with Google. Typed commands still work: say \`help\`.`,
    );
  }
  if (RETRYABLE.includes(status)) {
    const delay = details.find(({ retryDelay }) => retryDelay)?.retryDelay;
    return new ModelError("model_busy", `${said}\n\nAsk again in a minute.`, {
      afterMs: delay ? Number.parseFloat(delay) * 1000 : undefined,
    });
  }
  if (status === 401 || status === 403 || /API key/i.test(message)) {
    return new ModelError(
      "model_auth",
      `${said}\n\nAn admin should check GOOGLE_API_KEY, or the Vertex AI settings.`,
    );
  }
  if (status === 404)
    return new ModelError(
      "model_unknown",
      `${said}\n\nAn admin should check \`model: ${model}\` in the config.`,
    );
  const code = /thought.signature/i.test(message) ? "model_signature" : "model_refused";
  return new ModelError(code, `${said}\n\nAsk again in a new thread; if it persists, tell an admin.`);
}

/** The SDK puts the JSON body in its message, and sometimes that body inside another. */
function bodyOf(text: string): ErrorBody {
  try {
    const { error = {} } = JSON.parse(text.slice(text.indexOf("{"))) as { error?: ErrorBody };
    return { ...error, ...(error.message?.trimStart().startsWith("{") ? bodyOf(error.message) : {}) };
  } catch {
    return {};
  }
}

/** Throws unless a reply ended in a way that lets us use it. Returns whether it was cut short. */
export function checkFinish(reason: string | undefined, empty: boolean): boolean {
  if (reason === "MAX_TOKENS" || reason === "CONTINUATION") return true;
  if (reason === "STOP" && !empty) return false;
  const flawed = (what: string): ModelError =>
    new ModelError("model_flawed", `Gemini ${what}. Ask again, perhaps in other words.`, { afterMs: 0 });
  if (reason === undefined) throw flawed("broke off in the middle of its reply");
  if (reason === "STOP") throw flawed("gave an empty reply");
  if (reason === "MALFORMED_FUNCTION_CALL" || reason === "UNEXPECTED_TOOL_CALL")
    throw flawed("made a tool call that could not be read");
  throw blocked(reason);
}

export function blocked(reason: string): ModelError {
  return new ModelError(
    "model_blocked",
    `Gemini declined to answer (${reason}). Put the request another way, or use a typed command: say \`help\`.`,
  );
}
