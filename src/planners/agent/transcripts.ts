import type { PlanContext } from "../../core/planner.ts";
import { nameOf } from "../../core/request.ts";
import type { Thread } from "../../core/thread.ts";
import { Transcript } from "./transcript.ts";

/**
 * Each thread's conversation, kept for as long as the thread is. An agent that can use people's own accounts has one
 * for each requester, so that nobody else's words can instruct a run that holds their account.
 */
export class Transcripts {
  readonly #known = new WeakMap<Thread, Map<string | undefined, Transcript>>();

  of(
    { thread, run, toolsets }: Pick<PlanContext, "thread" | "run" | "toolsets">,
    mask: (text: string) => string,
  ): Transcript {
    const owner = toolsets.some(({ personal }) => personal) ? nameOf(run.request.requester) : undefined;
    const byOwner = this.#known.get(thread) ?? new Map<string | undefined, Transcript>();
    const transcript = byOwner.get(owner) ?? new Transcript(thread, mask, owner);
    this.#known.set(thread, byOwner.set(owner, transcript));
    return transcript;
  }
}
