import type { AnswerProcessor } from "../../core/planner.ts";
import type { Store } from "../../storage/index.ts";
import { outageMailbox, outageVerdict, type OutageVerdict } from "./outages.ts";
import { verdictIn } from "./stored-verdict.ts";
import { triageInputOf, type TriageInput } from "./triage-input.ts";
import { withoutFix } from "./triage-report.ts";

/** Adds to a triage report what lies outside its evidence: the outage that it is part of, and what happened last time. */
export function amendReport(store: Store): AnswerProcessor {
  return async (answer, { run }) => {
    const about = triageInputOf(run);
    if (!about || !answer.text) return answer;
    const { outage, partOf, checksOnly, history } = about;
    const verdict = { run: run.id, ...verdictIn(answer) };
    // A report that is not posted cannot carry the outage's fix.
    const proposes = outage && !run.request.quiet && (await offerVerdict(store, outage, about, verdict));
    const hidesFix = checksOnly && !proposes;
    const where = partOf?.url ? `[one outage](${partOf.url})` : "this outage";
    const pointer = partOf && `**Part of ${where}** with ${partOf.title}: both point to ${partOf.why}.`;
    const report = [hidesFix ? withoutFix(answer.text) : answer.text, history].filter(Boolean).join("\n");
    return {
      ...answer,
      text: [pointer, report].filter(Boolean).join("\n\n"),
      offers: answer.offers?.filter(({ command }) => !hidesFix || !command.startsWith("run ")),
    };
  };
}

/** Whether this verdict is the outage's. An outage has one proposed fix, which is its leader's if that has one. */
function offerVerdict(
  store: Store,
  outage: string,
  about: TriageInput,
  verdict: OutageVerdict,
): Promise<boolean> {
  return store.transact(async ({ get, write }) => {
    const now = await get(outageVerdict(outage));
    if (now?.run === verdict.run) return true;
    if (about.checksOnly && !(now && !now.settled && verdict.fix)) return false;
    const settled = Boolean(verdict.fix ?? about.runbook ?? about.hasModel);
    write(outageVerdict(outage).put({ ...verdict, settled }), outageMailbox.send(outage, {}));
    return true;
  });
}
