import type { AuditFacts } from "../../core/audit.ts";
import { digest, newId } from "../../core/ids.ts";
import { nameOf } from "../../core/request.ts";
import type { Outcome } from "../../core/tools.ts";
import { combine, Conflict, retryOnConflict, type Change } from "../../storage/index.ts";
import { judgedDetail } from "../audit/authority.ts";
import { audit, refusalFacts } from "../audit/record.ts";
import type { EngineDeps } from "../deps.ts";
import { toolUses } from "./limits.ts";
import { execute } from "./execute.ts";
import { judge, type Proposal, type Tracer } from "./judge.ts";
import { countCall, uncount } from "./totals.ts";

/** The previews of a hundred calls may race on one total, and each round counts only one of them. */
const PATIENCE = { retries: 1000, minTimeout: 0 };

export interface Look extends Proposal {
  /** Why it is made, for the audit, such as `preview`. */
  basis: string;
  thread: string;
  run?: string;
  timeout: number;
  tracer?: Tracer;
}

/** Makes a read that is no step of a run, such as a preview. It is judged, limited and audited like any other call. */
export function look(deps: EngineDeps, read: Look, { audited = true } = {}): Promise<Outcome> {
  return retryOnConflict(() => attemptLook(deps, read, audited), PATIENCE);
}

/** Throws a `Conflict`, having sent nothing, if another call has changed a total since it was judged. */
async function attemptLook(deps: EngineDeps, read: Look, audited: boolean): Promise<Outcome> {
  const { basis, thread, run, timeout, tracer, ...proposal } = read;
  const { tool, requester, agent } = proposal;
  const id = newId();
  const about = { thread, run, call: id, tool };
  const record = (facts: AuditFacts): Change[] =>
    audited ? [audit(deps.secrets, { ...about, ...facts })] : [];
  const judged = await judge(deps, proposal, undefined, tracer);
  const authority = judged.verdict && judgedDetail(deps.policy, judged);
  let started = false;
  const refused = async (text: string): Promise<Outcome> => {
    await deps.store.write(
      ...record(refusalFacts(deps.secrets, proposal, text, { write: false, started, ...authority })),
    );
    return { status: "refused", text };
  };
  if ("refusal" in judged) return refused(judged.refusal);
  if (!judged.tool.readOnly || judged.verdict.decision !== "allow" || judged.verdict.unjustified)
    return refused(`\`${tool}\` needs approval, which a ${basis} cannot wait for.`);

  const totals = countCall(judged.totals, { approved: false });
  const { guards, changes } = combine(totals, toolUses(deps.policy, tool, id), {
    changes: record({ type: "call", actor: nameOf(requester), detail: { ...authority, basis } }),
  });
  const { failed } = await deps.store.commit(guards, changes);
  if (failed && totals.guards.includes(failed)) throw new Conflict();
  if (failed) return refused(`\`${tool}\` has reached its rate limit.`);

  started = true;
  const signal = AbortSignal.timeout(timeout);
  const executed = await execute(deps, judged, { id, thread, requester, agent, approvers: [], signal });
  if (!("outcome" in executed))
    return refused(`\`${tool}\` has to wait for something, which a ${basis} cannot.`);
  const { outcome } = executed;
  const detail = { status: outcome.status, digest: digest(outcome.text) };
  await deps.store.write(
    ...record({ type: "result", detail }),
    ...(outcome.status === "refused" ? uncount(totals.counted) : []),
  );
  return { ...outcome, whole: undefined, files: undefined };
}
