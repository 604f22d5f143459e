import { randomUUID } from "node:crypto";
import { z } from "zod";

const requesterSchema = z.object({
  kind: z.enum(["person", "client", "alert", "schedule"]),
  id: z.string(),
});

const metaSchema = z.object({
  "countersign/call_id": z.string().min(1).optional().catch(undefined),
  "countersign/requester": requesterSchema.optional().catch(undefined),
  "countersign/approvers": z.array(z.string()).catch([]),
});

/** What the client says about one call. It is recorded, and never grants anything. */
export interface Call {
  /** The idempotency key. A client that sends none gets a new one each time. */
  id: string;
  /** Such as "person U0ALICE". */
  requester: string | undefined;
  approvers: string[];
  signal: AbortSignal;
}

export function readCall(meta: unknown, signal: AbortSignal): Call {
  const sent = metaSchema.parse(meta ?? {});
  const requester = sent["countersign/requester"];
  return {
    id: sent["countersign/call_id"] ?? randomUUID(),
    requester: requester && `${requester.kind} ${requester.id}`,
    approvers: sent["countersign/approvers"],
    signal,
  };
}

/** Who asked and who approved, as a sentence for another system's records. */
export function attribution({ requester, approvers }: Call): string {
  const approval = approvers.length > 0 ? `approved by ${approvers.join(", ")}` : "no approval recorded";
  return `Requested by ${requester ?? "an unnamed client"}; ${approval}.`;
}
