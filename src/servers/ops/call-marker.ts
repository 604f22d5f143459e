import { createHash } from "node:crypto";
import type { Call } from "../call.ts";

/**
 * A marker written on whatever a call creates, so that it can be found again. Hashed, as the id is the client's
 * text.
 */
export function callMarker(call: Call): string {
  return `countersign-${createHash("sha256").update(call.id).digest("hex").slice(0, 20)}`;
}
