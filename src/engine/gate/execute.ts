import { mapText } from "../../core/json.ts";
import type { Change } from "../../core/store.ts";
import type { CallContext, Outcome } from "../../core/tools.ts";
import { clip } from "../../core/words.ts";
import type { Parts } from "../parts.ts";
import type { Judged } from "./judge.ts";

/** A thread's log is read whole by every worker that takes it up, so longer results are kept beside it. */
const LONGEST_TEXT = 30_000;
const LONGEST_DATA = 1_000_000;

export interface Executed {
  outcome: Outcome;
  /** To commit with the result. */
  changes: Change[];
}

/** Makes a call whose start has been recorded. The only place where the engine reaches a tool. */
export async function execute(parts: Parts, { tool, args }: Judged, context: CallContext): Promise<Executed> {
  const { hideOwn } = parts.secrets;
  const result = await parts.toolbox.call(tool, args, context);
  const text = hideOwn(result.text);
  const fits = result.data !== undefined && JSON.stringify(result.data).length <= LONGEST_DATA;
  const outcome: Outcome = { ...result, text, data: fits ? mapText(result.data, hideOwn) : undefined };
  if (text.length <= LONGEST_TEXT) return { outcome, changes: [] };

  const key = `result:${context.id}`;
  return {
    outcome: { ...outcome, text: clip(text, LONGEST_TEXT), whole: { key, length: text.length } },
    changes: [{ do: "put", key, value: text, ttl: parts.retention }],
  };
}
