import { AuditRecord } from "../core/audit.ts";
import { change, type Change } from "./backend.ts";
import { jsonCodec } from "./codec.ts";

/** Audit records are kept until they are archived. They are hashed as written, so an upgrade applies only on reading. */
const codec = jsonCodec({ schema: AuditRecord, version: 1 });

export function appendToAudit(record: AuditRecord): Change {
  return change({ do: "audit", record: codec.encode(record) });
}

/** Throws if the record cannot be read, since leaving one out would misreport what happened. */
export function readAuditRecord(text: string): AuditRecord {
  return codec.decode(text);
}
