import type { JsonObject } from "../../../core/json.ts";
import type { ServiceEvidence } from "../evidence.ts";
import type { Signal } from "../signal.ts";

interface Fix {
  /** As the end of a sentence. */
  words: string;
  /** Set if a tool of the ops server does it. */
  call?: { label: string; tool: "rollback_deploy" | "restart_service"; args: JsonObject };
}

/** A cause, with how sure that is and why. `high`: a system says so itself, or two sources agree. `low` gets no fix. */
export interface Explanation {
  cause: string;
  confidence: "high" | "medium" | "low";
  because: string;
  fix?: Fix;
}

/** One service's trouble: what was read of it, what kind it is, and by when it had begun. */
export interface Trouble extends ServiceEvidence {
  signal: Signal;
  onset: number;
  /** Whether `onset` is from the signal's history, and not only the alert's start. */
  isMeasured: boolean;
}
