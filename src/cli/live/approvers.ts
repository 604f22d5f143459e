import { expand } from "../../core/directory.ts";
import { Problem } from "../../core/errors.ts";
import { count, listed } from "../../core/words.ts";
import { refusalOf } from "../../doors/slack/api.ts";
import type { Door } from "../../doors/slack/door.ts";
import { isGroup, isUserId } from "../../doors/slack/ids.ts";
import type { Warning } from "./checks.ts";
import { fixFor } from "./fixes.ts";

/** Slack opens about fifty direct messages a minute, and a running bot needs some of them. */
const MOST_PEOPLE = 40;

export const isInSlack = (entry: string): boolean => isUserId(entry) || isGroup(entry);

/** Opens the direct message that a card would go to, and sends nothing, so nobody is notified. */
export async function reachApprovers(
  { workspace, engine }: Door,
  entries: string[],
): Promise<string | Warning> {
  const people = await expand(workspace, entries.filter(isInSlack));
  async function whyNot(user: string): Promise<string[]> {
    const refusal = await engine.controls.refusalFor(user);
    if (refusal) return [`${user}: ${refusal} Take them off the list.`];
    return workspace.directChannel(user).then(
      () => [],
      (error: unknown) => {
        const code = refusalOf(error);
        if (!code) throw error;
        return [`${user}: Slack answered ${code}. ${fixFor(code, "Invite them to where cards are posted.")}`];
      },
    );
  }
  const tried = people.slice(0, MOST_PEOPLE);
  const problems = (await Promise.all(tried.map(whyNot))).flat();
  if (problems.length > 0) throw new Problem("approver_unreachable", problems.join("\n"));

  const reached = `a direct message opens with ${count(tried.length, "approver")}`;
  const untried = [
    ...entries.filter((entry) => !isInSlack(entry)),
    ...(people.length > tried.length ? [`${people.length - tried.length} more`] : []),
  ];
  return untried.length > 0
    ? { code: "some_not_tried", warning: `${reached}. Not tried: ${listed(untried)}.` }
    : reached;
}
