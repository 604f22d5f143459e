import type { AuditRecord } from "./audit.ts";
import type { ThreadEvent } from "./thread.ts";

/** Something that this process has just committed. */
export type EngineEvent =
  | { kind: "logged"; thread: string; event: ThreadEvent }
  | { kind: "audited"; record: AuditRecord };
