import type { PlanContext } from "../../core/planner.ts";
import { nameOf } from "../../core/request.ts";
import type { Thread } from "../../core/thread.ts";
import { Deletions } from "./deletions.ts";
import { Transcript } from "./transcript.ts";
import { withheldCalls } from "./withheld.ts";

type Known = { transcript: Transcript; leftOut: string };

/**
 * Each thread's conversation, kept for as long as the thread is. A requester has their own if the agent can use
 * people's accounts, so that nobody else's words can instruct a run that holds theirs, or if the thread holds a result
 * that they could not have read.
 */
export class Transcripts {
  readonly #known = new WeakMap<Thread, Map<string | undefined, Known>>();

  async of(context: PlanContext, mask: (text: string) => string): Promise<Transcript> {
    const { thread, run, toolsets } = context;
    const calls = await withheldCalls(context);
    const isPersonal = toolsets.some(({ personal }) => personal);
    const reader = isPersonal || calls.size > 0 ? nameOf(run.request.requester) : undefined;
    const byReader = this.#known.get(thread) ?? new Map<string | undefined, Known>();
    const deletions = new Deletions(thread);
    const [known, leftOut] = [byReader.get(reader), [deletions.last, ...calls].join()];
    if (known?.leftOut === leftOut) return known.transcript;
    const transcript = new Transcript(thread, mask, { reader, isPersonal, withheld: calls }, deletions);
    this.#known.set(thread, byReader.set(reader, { transcript, leftOut }));
    return transcript;
  }
}
