import { z } from "zod";
import { ModelTurn, Usage } from "../../core/model.ts";
import type { Run } from "../../core/thread.ts";
import { memoReader } from "../memo-reader.ts";

export const AGENT = "agent";

/** Replaces the first `turns` turns of a conversation. */
const Summary = z.object({ text: z.string(), turns: z.number() });
export type Summary = z.infer<typeof Summary>;

/** What the agent stores with each step. */
const Memo = z.object({
  turn: ModelTurn,
  /** The model that answered. */
  model: z.string(),
  /** The total for all model calls in this step. */
  usage: Usage,
  /** How many replies the step took, if over one: a summary counts, and so does a reply that could not be used. */
  replies: z.number().optional(),
  /** An instruction that the model got for this step only. */
  aside: z.string().optional(),
  /** Made just before this step. */
  summary: Summary.optional(),
  /** The tools that its searches found. */
  found: z.array(z.string()).optional(),
  /** The keys of the files that the provider refused. */
  refused: z.array(z.string()).optional(),
  /** What the provider said of them. */
  whyRefused: z.string().optional(),
});
export type Memo = z.infer<typeof Memo>;

export const memoOf = memoReader(Memo);

/** One for each of a run's model calls. Its opening calls, and a step that failed, have none. */
export function memosOf(run: Run): Memo[] {
  return run.planner === AGENT ? run.steps.flatMap((step) => memoOf(step) ?? []) : [];
}
