import { ApiError } from "@google/genai";
import { messageOf } from "../../core/errors.ts";
import { ModelError } from "../../core/model.ts";
import { blocked, malformed, quoted, refused, unreachable } from "../model-api/failures.ts";

export const GEMINI = "Gemini";

/** Finish reasons that say nothing against the request. */
const GLITCHES = ["MALFORMED_RESPONSE", "MISSING_THOUGHT_SIGNATURE", "OTHER"];

interface ErrorBody {
  message?: string;
  details?: { retryDelay?: string; reason?: string; violations?: { quotaId?: string }[] }[];
}

/** Says what went wrong and what to do about it, and whether another attempt is worth making. */
export function modelErrorOf(error: unknown, model: string): ModelError {
  if (error instanceof ModelError) return error;
  if (!(error instanceof ApiError)) {
    const cause = messageOf(error);
    return /credentials/i.test(cause)
      ? new ModelError("model_auth", `Google gave no credentials (${cause}). Check the Vertex AI settings.`)
      : unreachable(GEMINI, error);
  }
  const { message = error.message, details = [] } = bodyOf(error.message);
  if (details.some(({ violations }) => violations?.some(({ quotaId }) => quotaId?.includes("PerDay")))) {
    return new ModelError(
      "model_quota",
      `${quoted(GEMINI, error.status, message)}The daily quota for ${model} is used up. Wait until tomorrow, or raise it with Google. Typed commands still work: say \`help\`.`,
    );
  }
  const delay = details.find(({ retryDelay }) => retryDelay)?.retryDelay;
  return refused({
    provider: GEMINI,
    model,
    status: error.status,
    message,
    afterMs: delay ? Number.parseFloat(delay) * 1000 : undefined,
    keySetting: "GOOGLE_API_KEY, or the Vertex AI settings",
  });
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
  if (reason === undefined) throw malformed(GEMINI, "broken");
  if (reason === "STOP") throw malformed(GEMINI, "empty");
  if (reason === "MALFORMED_FUNCTION_CALL" || reason === "UNEXPECTED_TOOL_CALL")
    throw malformed(GEMINI, "call", reason);
  if (GLITCHES.includes(reason)) throw malformed(GEMINI, "glitch", reason);
  throw blocked(GEMINI, reason);
}
