import { isObject } from "../../core/json.ts";
import type { ModelTurn, Usage } from "../../core/model.ts";
import type { Run, Step } from "../../core/thread.ts";
import type { Summary } from "./entries.ts";

export const AGENT = "agent";

/** What the agent stores with each step. */
export type Memo = {
  turn: ModelTurn;
  /** The model that answered. */
  model: string;
  /** Of all the model calls that the step took. */
  usage: Usage;
  /** How many replies the step took, if over one: a summary counts, and so does a reply that could not be used. */
  replies?: number;
  /** What the model was told for this step alone. */
  aside?: string;
  /** Made just before this step. */
  summary?: Summary;
  /** The tools that its searches found. */
  found?: string[];
  /** The keys of the files that the provider refused. */
  refused?: string[];
};

/** The memo of the step after which a model is told nothing that came before. */
export const RESET_MEMO = { afresh: true };

export function isReset({ memo }: Step): boolean {
  return isObject(memo) && memo.afresh === true;
}

/** One for each of a run's model calls. Its opening calls, and a step that failed, have none. */
export function memosOf(run: Run): Memo[] {
  return run.planner === AGENT ? run.steps.flatMap(({ memo }) => (memo ? [memo as Memo] : [])) : [];
}
