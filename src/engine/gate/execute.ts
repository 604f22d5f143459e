import { isText } from "../../core/files.ts";
import { mapText } from "../../core/json.ts";
import { blob, storeFile, type Change } from "../../storage/index.ts";
import type { CallContext, Outcome, Pause } from "../../core/tools.ts";
import { clip, count } from "../../core/words.ts";
import type { EngineDeps } from "../deps.ts";
import type { Judged } from "./judge.ts";

/** Each worker reads a thread's whole log, so a longer result is stored as a blob. */
const LONGEST_TEXT = 30_000;
const LONGEST_DATA = 1_000_000;
/** A result stays in Redis for the whole retention. */
const LONGEST_KEPT = 5_000_000;

export interface Executed {
  outcome: Outcome;
  /** To commit with the result. */
  changes: Change[];
}

/** Makes a call whose start has been recorded. The only place where the engine reaches a tool. */
export async function execute(
  deps: EngineDeps,
  { tool, args }: Judged,
  context: CallContext,
): Promise<Executed | Pause> {
  const { maskConfiguredSecrets } = deps.secrets;
  const reply = await deps.toolbox.call(tool, args, context);
  if (reply.status === "paused") return reply;

  const text = keptOf(maskConfiguredSecrets(reply.text));
  const fits = reply.data !== undefined && JSON.stringify(reply.data).length <= LONGEST_DATA;
  const stored = (reply.attachments ?? []).map((content, index) => {
    const data = isText(content.mimeType)
      ? Buffer.from(maskConfiguredSecrets(content.data.toString()))
      : content.data;
    return storeFile(`file:${context.id}-${index}`, { ...content, data });
  });
  const changes = stored.map(({ change }) => change);
  const outcome: Outcome = {
    status: reply.status,
    text: clip(text, LONGEST_TEXT),
    data: fits ? mapText(reply.data, maskConfiguredSecrets) : undefined,
    files: stored.length > 0 ? stored.map(({ file }) => file) : undefined,
  };
  if (text.length > LONGEST_TEXT) {
    outcome.whole = { key: `result:${context.id}`, length: text.length };
    changes.push(blob(outcome.whole.key).put(text));
  }
  return { outcome, changes };
}

/** The note comes first, where every reader sees it. */
function keptOf(text: string): string {
  if (text.length <= LONGEST_KEPT) return text;
  return `[This result has ${count(text.length, "character")}, and only the first ${LONGEST_KEPT.toLocaleString("en")} were kept. Ask for less at a time.]\n${clip(text, LONGEST_KEPT)}`;
}
