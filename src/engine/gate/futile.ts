import { lookUpPeople } from "../../core/directory.ts";
import type { Need } from "../../core/policy.ts";
import { clip } from "../../core/words.ts";
import type { EngineDeps } from "../deps.ts";
import { isOwner } from "../rules/owner.ts";
import type { Judged } from "./judge.ts";

/** Why it is no use asking anyone: the call's server says that it cannot work, or it has no owner to approve it. */
export async function whyFutile(
  { toolbox, directory, secrets }: EngineDeps,
  { tool, args }: Judged,
  needs: Need[],
): Promise<string | undefined> {
  const problem = await toolbox.check(tool, args);
  if (problem)
    return `\`${tool.name}\` cannot work, so nobody was asked. ${clip(secrets.maskConfiguredSecrets(problem), 2000)}`;
  for (const { approvers, escalate } of needs) {
    if (escalate || approvers.length === 0 || !approvers.every(isOwner)) continue;
    const { people, complete } = await lookUpPeople(directory, approvers);
    if (complete && people.length === 0)
      return `\`${tool.name}\` needs the approval of its service's owner, and none is known. Set \`owner\` in the ops settings, or add other approvers to the rule.`;
  }
  return undefined;
}
