import { asText } from "../../core/json.ts";
import type { Call, Thread } from "../../core/thread.ts";
import { quoted } from "../../core/words.ts";

export const ENDINGS = {
  done: "ran",
  failed: "failed",
  unknown: "has an unknown outcome",
  refused: "did not run",
};

/** Writes that tell people of trouble, or quieten it, and mend nothing. */
const NOT_FIXES = /ticket|issue|incident|silence|task|comment|message|page/i;

/** Whether a call that has finished was meant to change a system. One that was refused is known by its card. */
export function isFix({ tool, write, approval, outcome }: Call): boolean {
  return (
    outcome !== undefined &&
    (write ?? approval !== undefined) &&
    !NOT_FIXES.test(tool.replace(/^[^.]*\./, ""))
  );
}

/** The fixes that were tried in a thread, with the time when each finished. */
export function fixesIn({ events, calls }: Thread): { at: number; call: Call }[] {
  return events.flatMap((event) => {
    const call = event.type === "result" && calls.get(event.call);
    return call && isFix(call) ? [{ at: event.at, call }] : [];
  });
}

export function describeCall({ tool, args }: Call): string {
  return quoted([tool, ...Object.entries(args).map(([key, value]) => `${key}=${asText(value)}`)].join(" "));
}

export function describeFix(call: Call): string {
  const { status, text } = call.outcome ?? { status: "unknown", text: "" };
  return `${describeCall(call)}, which ${ENDINGS[status]}${status === "done" ? "" : ` (${quoted(text.replace(/\.$/, ""), 160)})`}`;
}
