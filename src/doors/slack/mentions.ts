import { approversOf, type Approval } from "../../core/approval.ts";
import { lookUpPeople } from "../../core/directory.ts";
import type { Mentions } from "./cards/wording.ts";
import type { Door } from "./door.ts";
import { isGroup, isUserId } from "./ids.ts";
import { escape } from "./text/wire.ts";

async function mention({ workspace, directory }: Door, entry: string): Promise<string> {
  if (isUserId(entry) || isGroup(entry)) return workspace.mention(entry);
  // Slack cannot notify a group that is not its own, such as whoever is on call.
  const { people, complete } = await lookUpPeople(directory, [entry]);
  const nobody = complete ? "nobody now" : "not known now";
  return `${escape(entry)} (${people.map((user) => `<@${user}>`).join(", ") || nobody})`;
}

export async function mentionsOf(door: Door, entries: string[]): Promise<Mentions> {
  return new Map(
    await Promise.all(
      [...new Set(entries)].map(async (entry) => [entry, await mention(door, entry)] as const),
    ),
  );
}

/** The approvers of those that still wait. */
export function approverMentions(door: Door, approvals: Approval[]): Promise<Mentions> {
  const waiting = approvals.filter(({ status }) => status === "pending");
  return mentionsOf(
    door,
    waiting.flatMap(({ needs }) => needs.flatMap(approversOf)),
  );
}

/** The engine's text as mrkdwn. `{U0ALICE}` and `{oncall}` in it become mentions. */
export async function withMentions(door: Door, text: string): Promise<string> {
  const pieces = door.secrets.maskSecretsAndTokens(text).split(/\{(@?[\w.-]+(?::[^{}\n]+)?)\}/);
  const shown = pieces.map(async (piece, index) => (index % 2 ? mention(door, piece) : escape(piece)));
  return (await Promise.all(shown)).join("");
}
