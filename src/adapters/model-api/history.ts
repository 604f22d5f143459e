import { isObject, tryParseJson, type Json } from "../../core/json.ts";
import type { ModelCall, Turn } from "../../core/model.ts";
import { malformed } from "./failures.ts";

/** What every API needs in order to be given back a conversation, whichever model wrote it. */

/** A reply in its provider's own form, if `signer` wrote it. */
export function nativeOf(turn: Turn | undefined, signer: string | undefined): Json | undefined {
  return turn?.role === "model" && turn.native?.model === signer ? turn.native?.content : undefined;
}

/** Another model's ids may repeat, or break this provider's rules, so its calls are numbered by their place. */
export function callId(turn: number, nth: number): string {
  return `call_${turn}_${nth}`;
}

/** A name that a model made up is refused when it comes back, unless it keeps to the rules for names. */
export function validName(name: string): string {
  return name.replace(/[^\w-]/g, "_").slice(0, 64);
}

/** Reads a call whose arguments came as JSON text. */
export function parseCall(model: string, id: string | undefined, name: string, json: string): ModelCall {
  const args = tryParseJson(json.trim() || "{}");
  if (!name || !isObject(args)) throw malformed(model, "call");
  return { id, name, args };
}
