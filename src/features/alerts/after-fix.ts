import { z } from "zod";
import { JsonObject } from "../../core/json.ts";
import type { AnswerProcessor, Planner } from "../../core/planner.ts";
import { allCalls, type Call, type Offer, type Run, type Step } from "../../core/thread.ts";
import { atMost, duration, listed } from "../../core/words.ts";
import { commandLine } from "../../planners/command/assignments.ts";
import { followed } from "../../planners/runbook/follow.ts";
import { furtherDeploy, readDeploys } from "../../planners/runbook/further-deploy.ts";
import { alertsIn } from "./alerts-in-thread.ts";
import type { AlertDeps } from "./deps.ts";
import { isFix } from "./fixes.ts";
import { firingIn } from "./outages.ts";

const RECOVERY = "recovery";
const TITLES_SHOWN = 3;

const RecoveryInput = z.object({
  fix: z.object({ tool: z.string(), args: JsonObject }),
  every: z.number(),
  wait: z.number(),
});

const NEXT_STEPS: Offer[] = [
  { label: "Check again", command: "alert check" },
  { label: "Declare incident", command: "incident declare" },
];

/**
 * Makes an answer in an alert's thread end in the true state. After a fix that did not run or did not help, that is
 * that the alert still fires. After one that ran and that nothing has checked, it is that the bot is waiting.
 */
export function afterFix({ store, engine, channels }: AlertDeps): AnswerProcessor {
  return async (answer, { run, thread, agent }) => {
    const { place } = run.request;
    const settings = channels.get(place.channel);
    if (!settings) return answer;
    const calls = allCalls(run);
    const book = followed(run, answer);
    const fix = calls.findLast(isFix);
    const alerts = fix || (book && answer.failed) ? alertsIn(thread) : [];
    const firing = alerts[0] ? await firingIn(store, thread) : [];
    if (!alerts[0] || firing.length === 0) return answer;

    if (fix?.outcome?.status !== "done" || book?.waitRanOut) {
      const retry = fix?.outcome?.status === "unknown" || book?.waitRanOut ? [] : retryOf(run, fix, book);
      return append(answer, stillFailing(firing), [...retry, ...NEXT_STEPS]);
    }
    // A runbook that waits for a condition has done its own checking.
    if (book?.book.steps.some(({ until }) => until)) return answer;
    const { recheck: every, recover_within: wait } = settings;
    await engine.submit({
      id: `${run.request.id}:${RECOVERY}`,
      at: Date.now(),
      thread: thread.id,
      place,
      requester: alerts[0].run.request.requester,
      agent: agent.name,
      planner: RECOVERY,
      text: "Wait for the alert to resolve.",
      input: { fix: { tool: fix.tool, args: fix.args }, every, wait },
    });
    return append(
      answer,
      `**Waiting for recovery:** I will say when the alert resolves, or if it has not in ${duration(wait)}.`,
    );
  };
}

/** Waits for a thread's alerts to end after a fix. Their endings are announced elsewhere, so then it says nothing. */
export function recoveryPlanner({ store }: AlertDeps): Planner {
  return {
    name: RECOVERY,
    accepts: () => false,
    async next({ run, thread, tools }) {
      const { fix, every, wait } = RecoveryInput.parse(run.request.input);
      const firing = await firingIn(store, thread);
      const isLatest = [...thread.open].findLast(({ planner }) => planner === RECOVERY) === run;
      if (firing.length === 0 || !isLatest) return { unheard: true };

      const [read, deadline] = [readDeploys(fix, tools), run.request.at + wait];
      const hasRead = (run.steps.at(-1)?.calls.length ?? 0) > 0;
      if (read && !hasRead) return { calls: [read] };
      const news = read && furtherDeploy(allCalls(run), read);
      if (Date.now() < deadline) return { text: news, until: Math.min(Date.now() + every, deadline) };
      const text = `${stillFailing(firing)} \`${fix.tool}\` ran ${duration(wait)} ago.`;
      return append({ text: news }, text, NEXT_STEPS);
    },
  };
}

function stillFailing(titles: string[]): string {
  const names = listed(atMost(titles, TITLES_SHOWN));
  return `**Still failing:** ${names} ${titles.length > 1 ? "have" : "has"} not resolved.`;
}

/** A button that asks for the same fix anew. It passes the gate like any typed command. */
function retryOf(run: Run, fix: Call | undefined, book: ReturnType<typeof followed>): Offer[] {
  if (book) {
    const labels = Object.fromEntries(Object.entries(book.labels).filter(([name]) => /^\w+$/.test(name)));
    return [{ label: "Run the runbook again", command: commandLine(`runbook ${book.book.name}`, labels) }];
  }
  if (!fix) return [];
  const command = run.planner === "command" ? run.request.text : commandLine(`run ${fix.tool}`, fix.args);
  return [{ label: fix.declined ? "Ask again" : "Try again", command }];
}

function append(answer: Step, text: string, offers: Offer[] = []): Step {
  return {
    ...answer,
    text: [answer.text, text].filter(Boolean).join("\n\n"),
    offers: [...(answer.offers ?? []), ...offers],
  };
}
