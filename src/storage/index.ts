import { change } from "./backend.ts";

export { appendToAudit, readAuditRecord } from "./audit.ts";
export type { Change, Guard, Preload, Preloaded } from "./backend.ts";
export { combine, type Commit } from "./commit.ts";
export { Dispatcher } from "./dispatcher.ts";
export { blob, readFile, storeFile } from "./files.ts";
export { LeaseLost, type Lease } from "./lease.ts";
export { defineLog, type LogEntry } from "./log.ts";
export { defineMailbox, type Consumer } from "./mailbox.ts";
export { defineCollection, defineRecord, defineText, type RecordRef } from "./record.ts";
export { Conflict, retryOnConflict } from "./retry.ts";
export { defineIndex, type IndexRef } from "./sorted-index.ts";
export { Store, type CommitResult, type Snapshot, type Transaction } from "./store.ts";

/** A commit that has this change resolves only once a replica has it too, where there is one. */
export const REPLICATE = change({ do: "replicate" });
