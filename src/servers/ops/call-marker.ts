import { createHash } from "node:crypto";
import type { Call } from "../call.ts";

/** A word left on what a call creates, by which it is found again. Hashed, as the id is the client's text. */
export function callMarker(call: Call): string {
  return `countersign-${createHash("sha256").update(call.id).digest("hex").slice(0, 20)}`;
}
