import { ApiError } from "@google/genai";
import { z } from "zod";
import { messageOf } from "../../core/errors.ts";
import { isObject, tryParseJson } from "../../core/json.ts";
import { ModelError } from "../../core/model.ts";
import { blocked, malformed, quoted, refused } from "../model-api/failures.ts";

export const GEMINI = "Gemini";

/** Finish reasons that say nothing against the request. */
const GLITCHES = ["MALFORMED_RESPONSE", "MISSING_THOUGHT_SIGNATURE", "OTHER"];

const Detail = z.object({
  retryDelay: z.string().optional(),
  violations: z.array(z.object({ quotaId: z.string().optional() })).optional(),
});
const ErrorBody = z.object({ message: z.string().optional(), details: z.array(Detail).optional() });

/** Says what went wrong and what to do about it, and whether another attempt is worth making. */
export function modelErrorOf(error: unknown, model: string): ModelError | undefined {
  if (!(error instanceof ApiError)) {
    const cause = messageOf(error);
    return /credentials/i.test(cause)
      ? new ModelError("model_auth", `Google gave no credentials (${cause}). Check the Vertex AI settings.`)
      : undefined;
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
function bodyOf(text: string): z.infer<typeof ErrorBody> {
  const body = tryParseJson(text.slice(text.indexOf("{")));
  const error = ErrorBody.safeParse(isObject(body) && body.error).data ?? {};
  return { ...error, ...(error.message?.trimStart().startsWith("{") ? bodyOf(error.message) : {}) };
}

/** Throws unless a reply ended in a way that lets us use it. Returns whether it was cut short. */
export function checkFinish(reason: string | undefined): boolean {
  if (reason === "MAX_TOKENS" || reason === "CONTINUATION") return true;
  if (reason === "STOP") return false;
  if (reason === undefined) throw malformed(GEMINI, "broken");
  if (reason === "MALFORMED_FUNCTION_CALL" || reason === "UNEXPECTED_TOOL_CALL")
    throw malformed(GEMINI, "call", reason);
  if (GLITCHES.includes(reason)) throw malformed(GEMINI, "glitch", reason);
  throw blocked(GEMINI, reason);
}
