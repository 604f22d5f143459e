import type { Request } from "../../../core/request.ts";
import { plainWords, unwrapped } from "../../../core/typed-text.ts";
import type { Change } from "../../../storage/index.ts";
import type { Engine } from "../../../engine/index.ts";

/** Slack sends bold as `*stop*` and italics as `_stop_`, around a whole command or its first word. */
const EMPHASES = [
  /^\*(?=\S)([^*]+)\*([.!?]*)$/,
  /^_(?=[^\s_])((?:[^_]|\B_\B)+)_([.!?]*)$/,
  /^\*([a-z_]+)\*(\s[^]*)$/i,
  /^_([a-z*]+)_(\s[^]*)$/i,
];

function withoutEmphasis(text: string): string {
  const emphasis = EMPHASES.find((each) => each.test(text));
  return emphasis ? text.replace(emphasis, "$1$2") : text;
}

/**
 * Stores what a person typed, and returns false for a repeat. `stop`, `pause` and `resume` skip the thread's queue, or
 * they would wait for the run that they must interrupt.
 */
export function submitTyped(engine: Engine, request: Request, also: Change[] = []): Promise<boolean> {
  const { id, thread, requester: by, place, at } = request;
  // Twice, for bold italics.
  const text = withoutEmphasis(withoutEmphasis(request.text));
  const words = unwrapped(text)
    .replace(/[`\s]+/g, " ")
    .replace(/^[.! ]+|(?<![.! ])[.! ]+$/g, "");
  if (/^(?:please,? )?(?:stop|cancel)$/i.test(plainWords(words)))
    return engine.stop({ id, thread, by, place, at });
  const pause = /^(?:pause|resume)(?: (.*))?$/i.exec(words);
  if (!pause || !engine.controls.pauseWords(pause[1] ?? "")) return engine.submit({ ...request, text }, also);
  return engine.submit(
    { id, thread: `slack:brake:${by.id}`, requester: by, place, at, text: words, planner: "command" },
    also,
  );
}
