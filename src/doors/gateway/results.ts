import type { StoredFile } from "../../core/files.ts";
import { isObject } from "../../core/json.ts";
import { blob, readFile, type Store } from "../../storage/index.ts";
import { latestCalls, type Run, type Thread } from "../../core/thread.ts";
import type { Outcome } from "../../core/tools.ts";
import { unaskedNote } from "../../core/unasked.ts";
import { waitingReason } from "../clients/follow.ts";
import type { CallToolResult, ContentBlock } from "./sdk.ts";

export const WAIT_TOOL = "wait_for_call";

const PREFIXES: Record<Outcome["status"], string> = {
  done: "",
  failed: "",
  refused: "Not run. ",
  unknown: "Outcome unknown: it was sent, and may or may not have taken effect. Do not assume either. ",
};

export interface CallEnd {
  outcome: Outcome;
  at: number;
  /** Tells the client if the result is of an earlier call, of one with edited arguments, or of a write that ran unasked. */
  notes: string[];
}

/** How the one call in a thread ended, if it has. `since` is when the client began to wait. */
export function callEndOf({ runs, events }: Thread, since: number): CallEnd | undefined {
  const [run] = runs.values();
  const [step] = run?.steps ?? [];
  const [call] = step?.calls ?? [];
  const endedAt = (events.findLast(({ type }) => type === "result") ?? events.at(-1))?.at ?? since;
  if (step && !call) return { outcome: { status: "refused", text: step.text ?? "" }, at: endedAt, notes: [] };
  if (!call?.outcome) return undefined;

  const notes = [
    call.editors.length > 0 && `A person in Slack changed the arguments to ${JSON.stringify(call.args)}.`,
    endedAt < since &&
      (run?.request.at ?? since) < since &&
      `This is the result of the call made earlier, which ended at ${new Date(endedAt).toISOString()}. It was not run again.`,
    unaskedNote(run),
  ];
  return { outcome: call.outcome, at: endedAt, notes: notes.filter((note) => typeof note === "string") };
}

export async function resultOf(store: Store, { outcome, notes }: CallEnd): Promise<CallToolResult> {
  const { status, text, whole, data, files = [] } = outcome;
  const all = (whole && (await store.get(blob(whole.key)))) ?? text;
  const blocks = await Promise.all(files.map((file) => blocksOf(store, file)));
  return {
    content: [textBlock(PREFIXES[status] + all), ...blocks.flat(), ...notes.map(textBlock)],
    structuredContent: isObject(data) ? data : undefined,
    isError: status !== "done",
    _meta: { "countersign/outcome": status },
  };
}

export function stillOpen(id: string, run: Run | undefined): CallToolResult {
  const sent = run && !waitingReason(run) && latestCalls(run).some(({ write }) => write !== undefined);
  const state = sent
    ? "Still running, with no result yet."
    : `Pending, not run. ${waitingReason(run) ?? "It is about to start."} Once cleared it runs, even if you have left.`;
  return {
    content: [textBlock(`${state} To wait on, call ${WAIT_TOOL} with {"id": "${id}"}.`)],
    structuredContent: { status: sent ? "running" : "pending", id },
    _meta: { "countersign/outcome": "pending" },
  };
}

export function failure(text: string): CallToolResult {
  return { content: [textBlock(text)], isError: true };
}

function textBlock(text: string): ContentBlock {
  return { type: "text", text };
}

async function blocksOf(store: Store, file: StoredFile): Promise<ContentBlock[]> {
  const { name, mimeType } = file;
  const data = (await readFile(store, file))?.toString("base64");
  if (data === undefined) return [];
  const [type] = mimeType.split("/");
  if (type === "image" || type === "audio") return [{ type, mimeType, data }];
  const uri = `attachment:///${encodeURIComponent(name)}`;
  return [{ type: "resource", resource: { uri, mimeType, blob: data } }];
}
