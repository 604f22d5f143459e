import { z } from "zod";
import { Json } from "../core/json.ts";
import { Authority } from "../engine/audit/authority.ts";
import type { Numbered } from "./audit-history.ts";

/** The fields of `detail` that a report reads. The first release wrote only some of them. */
const Detail = z
  .object({
    args: Json,
    write: z.boolean(),
    judged: Authority,
    basis: z.string(),
    needs: z.array(z.object({ source: z.string() })),
    approvers: z.array(z.string()),
    votes: z.array(z.string()),
    editors: z.array(z.string()),
    justification: z.string(),
    model: z.string(),
    instruction: z.string(),
    status: z.string(),
    text: z.string(),
    reason: z.string(),
  })
  .partial();

/** One attempted write, gathered from all of its records. */
export interface Write {
  /** When it was sent. If it never was, when it was asked for. */
  at: string;
  /** The record that `at` is from. */
  seq: number;
  call: string;
  tool: string;
  thread?: string;
  requester?: string;
  /** The person who answers for the requester. */
  person?: string;
  agent?: string;
  editors: string[];
  approvers: string[];
  deniedBy?: string;
  args?: Json;
  justification?: string;
  rules: string[];
  basis?: string;
  policy?: string;
  model?: string;
  instruction?: string;
  outcome: string;
  result?: string;
}

const FATES = new Set(["denied", "expired", "withdrawn"]);

/** Folds records into writes, each as it ends. It keeps only those that have not ended. */
export class WriteFolder {
  readonly #open = new Map<string, Write>();
  readonly #isRead: (tool: string) => boolean;

  /** `isRead` is for the first release's records, which do not say. */
  constructor(isRead: (tool: string) => boolean) {
    this.#isRead = isRead;
  }

  add(record: Numbered): Write | undefined {
    const { type, call, actor, at, seq } = record;
    const write = call && (this.#open.get(call) ?? this.#begin(record, call));
    if (!write) return undefined;
    const detail = Detail.parse(record.detail ?? {});
    if (type === "ask" || type === "call" || (type === "result" && actor)) describe(write, actor, detail);
    if (type === "ask") Object.assign(write, { approvers: [], outcome: "waiting" });
    if (type === "call") Object.assign(write, { at, seq, outcome: "started", basis: detail.basis });
    if (type === "vote" && actor) write.approvers.push(actor);
    if (type === "approved") write.outcome = type;
    if (type === "denied") write.deniedBy = actor;
    if (FATES.has(type)) Object.assign(write, { outcome: type, result: detail.reason });
    write.approvers = [...new Set(detail.approvers ?? detail.votes ?? write.approvers)];
    if (type !== "result") return undefined;
    this.#open.delete(write.call);
    if (!FATES.has(write.outcome)) write.outcome = detail.status ?? "";
    return { ...write, result: detail.text ?? write.result };
  }

  unfinished(): Write[] {
    return [...this.#open.values()];
  }

  #begin({ type, at, seq, tool, thread, approval, detail }: Numbered, call: string): Write | undefined {
    if (!tool || !["ask", "call", "result"].includes(type)) return undefined;
    // A result with no start is a refusal, unless its start is in an archive that was not given.
    const wasRead = detail?.basis === "read_only" || (type === "result" && !detail?.args && !approval);
    if (!(detail?.write ?? (approval !== undefined || !(wasRead || this.#isRead(tool))))) return undefined;
    const write = { at, seq, call, tool, thread, editors: [], approvers: [], rules: [], outcome: "" };
    this.#open.set(call, write);
    return write;
  }
}

function describe(write: Write, actor: string | undefined, detail: z.infer<typeof Detail>): void {
  const { judged, needs, basis, status } = detail;
  write.requester = actor;
  write.editors = judged?.facts.editors?.flatMap(([id]) => id ?? []) ?? detail.editors ?? write.editors;
  write.justification = judged?.facts.justification ?? detail.justification ?? write.justification;
  write.model = detail.model ?? write.model;
  write.instruction = detail.instruction ?? write.instruction;
  // A card has the arguments with their defaults, and its denial has them as they were typed.
  if (!status || judged || write.outcome === "") write.args = detail.args;
  if (judged) {
    const { facts, verdict, policy } = judged;
    const asking = verdict.needs.map(({ source }) => source);
    const rules = verdict.decision === "deny" ? asking : [...new Set([...verdict.rules, ...asking])];
    Object.assign(write, { person: facts.person, agent: facts.agent, rules, policy });
  } else if (needs) write.rules = needs.map(({ source }) => source);
  else if (basis && basis !== "approval" && !basis.startsWith("grant ")) write.rules = [basis];
}
