import type { Step } from "../../core/thread.ts";
import { parseTriggers } from "./parse-triggers.ts";

/** The model can only suggest a watch. A watch costs money and keeps posting, so a person must start it. */
export const WATCH_INSTRUCTION =
  "You cannot watch anything yourself. If asked to, write the command for it as inline code, and say that its button starts it: " +
  "`watch NVDA files a 10-Q or 8-K`, `watch NVDA falls 5%` (or rises, or moves; always within a day), " +
  "or `watch digest of NVDA and AAPL at 8:30`. Nothing else can be watched. People list theirs with `watches`, and end them with `unwatch`.";

/** No longer than a button's label, so that people see the whole command that they press. */
const SUGGESTED = /`(watch ([^`\n]{1,69}))`/g;
const MOST_BUTTONS = 5;

/** Gives each `watch` command in an answer a button. */
export function offerWatches(answer: Step): Step {
  const commands = [...(answer.text ?? "").matchAll(SUGGESTED)].flatMap(([, command = "", trigger = ""]) =>
    parseTriggers(trigger) ? [command] : [],
  );
  if (commands.length === 0) return answer;
  const offers = [...new Set(commands)]
    .slice(0, MOST_BUTTONS)
    .map((command) => ({ label: command, command }));
  return { ...answer, offers: [...offers, ...(answer.offers ?? [])] };
}
