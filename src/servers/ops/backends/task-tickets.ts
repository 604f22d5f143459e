import { addTask } from "../../tasks/tracker.ts";
import type { FiledTicket, CallContext, Ticket } from "../operations.ts";

const PRIORITY = { sev1: "high", sev2: "medium", sev3: "low" } as const;

export async function fileTicket(
  { host, call }: CallContext,
  { title, description, severity }: Ticket,
): Promise<FiledTicket> {
  const draft = { title, description, priority: PRIORITY[severity] };
  const { id } = await addTask(await host.storage(), draft, call);
  return { id, tracker: "tasks", url: null, note: null };
}
