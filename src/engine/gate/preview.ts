import type { Approval } from "../../core/approval.ts";
import { digest } from "../../core/ids.ts";
import { tryParseJson, type Json, type JsonObject } from "../../core/json.ts";
import type { Need } from "../../core/policy.ts";
import type { CallInRun } from "../../core/thread.ts";
import type { EngineDeps } from "../deps.ts";
import { traceCall } from "../origins/trace.ts";
import { findPreview, previewCall } from "../rules/previews.ts";
import { fillSummary } from "../rules/templates.ts";
import { proposalOf, type Judged, type Previewed } from "./judge.ts";
import { look } from "./look.ts";

/** A slow preview must not delay its card for longer than this. */
const TIMEOUT_MS = 10_000;

/** Makes the reads that some rules name, each once. */
export function readPreviews(
  deps: EngineDeps,
  subject: CallInRun,
  needs: Need[],
  args: JsonObject,
): Promise<Previewed[]> {
  const { run, call } = subject;
  const reads = needs.flatMap((need) => previewCall(need, args) ?? []);
  const configured = new Set(
    needs.flatMap(({ preview }) => Object.values(preview?.args ?? {})).map((value) => digest(value)),
  );
  const filledIn = (all: JsonObject): JsonObject =>
    Object.fromEntries(Object.entries(all).filter(([, value]) => !configured.has(digest(value))));
  return Promise.all(
    [...new Map(reads.map((read) => [digest(read), read])).values()].map(async (read) => {
      const { status, text, data } = await look(deps, {
        ...proposalOf(run, { ...read, editors: call.editors }),
        basis: "preview",
        thread: run.request.thread,
        run: run.id,
        timeout: TIMEOUT_MS,
        // Nobody has approved anything yet, so the model's text must not get out this way either.
        tracer: (tool) => traceCall(deps, subject, tool, filledIn(read.args)),
      });
      return { ...read, text, result: status === "done" ? (data ?? dataIn(text)) : undefined };
    }),
  );
}

/** A card's previews and headline. A preview that the rules have just tested is shown as they saw it. */
export async function previewsAndSummary(
  deps: EngineDeps,
  subject: CallInRun,
  { args, verdict, previews: tested }: Judged,
  needs: Need[],
): Promise<Pick<Approval, "previews" | "summary">> {
  const unread = needs.filter((need) => !findPreview(tested, previewCall(need, args)));
  const previews = [...tested, ...(await readPreviews(deps, subject, unread, args))];
  const summaries = verdict.matched.map(({ rule: { summary, need } }) => {
    // An argument of that name must not pass for the preview.
    const preview = need.preview ? findPreview(previews, previewCall(need, args))?.result : args.preview;
    return summary && fillSummary(summary, { ...args, preview });
  });
  return {
    previews: previews.map(({ tool, text, result }) => ({ tool, ok: result !== undefined, text })),
    summary: summaries.find(Boolean),
  };
}

function dataIn(text: string): Json {
  const data = tryParseJson(text);
  return data === undefined ? { text } : data;
}
