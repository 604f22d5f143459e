import { approversOf, requestersOf, awaitedNeeds, type Approval } from "../../../core/approval.ts";
import { expand, lookUpPeople } from "../../../core/directory.ts";
import { possibleApprovers } from "../../../core/policy.ts";
import { personBehind } from "../../../core/request.ts";
import type { Door } from "../door.ts";

/** A large group gets no more direct messages than this for one card. */
const MOST_COPIES = 20;

export interface Audience {
  /** Approvers who must be sent the card, because too few can see it where it is. */
  missing: string[];
  /** Some need has fewer people than its quorum. */
  short: boolean;
}

/** Works out whether those who can approve will see a card that is posted in `channels`. */
export async function audienceOf(door: Door, approvals: Approval[], channels: string[]): Promise<Audience> {
  const needs = new Map(
    approvals
      .filter(({ status }) => status === "pending")
      .flatMap((approval) =>
        awaitedNeeds(approval).map((need) => [JSON.stringify(need), { approval, need }] as const),
      ),
  );
  const missing = new Set<string>();
  let short = false;
  for (const { approval, need } of needs.values()) {
    const { people: everyone, complete } = await lookUpPeople(door.directory, approversOf(need));
    const named = everyone.filter((user) => need.selfApproval || !requestersOf(approval).includes(user));
    const present = await whoSees(door, named, approval, channels);
    const seeing = new Set(await admitted(door, [...present], need.quorum));
    const absent = named.filter((user) => !present.has(user));
    const escalatedTo = need.escalated ? await expand(door.directory, need.escalate?.to ?? []) : [];
    const wanted = seeing.size < need.quorum ? absent : absent.filter((user) => escalatedTo.includes(user));
    const reached = await admitted(door, wanted, MOST_COPIES);
    for (const user of reached) missing.add(user);
    short ||= complete && seeing.size + reached.length < Math.min(need.quorum, MOST_COPIES);
  }
  return { missing: [...missing].slice(0, MOST_COPIES), short };
}

/** Whether some need has fewer people than its quorum, now or after it escalates, given who asked and edited. */
export async function hasTooFew(door: Door, approval: Approval): Promise<boolean> {
  for (const need of approval.needs) {
    const { selfApproval, quorum } = need;
    const { people: everyone, complete } = await lookUpPeople(door.directory, possibleApprovers(need));
    const named = everyone.filter((user) => selfApproval || !requestersOf(approval).includes(user));
    if (complete && (await admitted(door, named, quorum)).length < quorum) return true;
  }
  return false;
}

/** What to do about a card that too few people can approve. */
export async function adviceIfShort(door: Door, approvals: Approval[]): Promise<string> {
  const isShortWith = async (change: Partial<Approval>): Promise<boolean> => {
    for (const approval of approvals) if (await hasTooFew(door, { ...approval, ...change })) return true;
    return false;
  };
  const person = approvals[0] && personBehind(approvals[0].requester);
  if (!(await isShortWith({})))
    return "Too few people can approve this for now. More can once it is escalated.";
  if (!(await isShortWith({ editors: [] })))
    return `Too few people can approve this, because whoever edits a call cannot approve it. Withdraw or deny it. Then ${person ? `<@${person}> can ask` : "it can be asked for"} again with these arguments, and the editor's vote will count.`;
  if (!(await isShortWith({ editors: [], requester: { kind: "person", id: "" } })))
    return "Too few people can approve this, because whoever asks for a call cannot approve it. Withdraw it, and have someone who is not an approver ask for it.";
  return "Too few people can approve this, so it cannot be approved as it stands. An admin can add approvers.";
}

/** The first `most` of some people who are not outsiders, looking up no more of them than that takes. */
async function admitted({ engine }: Door, users: string[], most: number): Promise<string[]> {
  const found: string[] = [];
  for (const user of users)
    if (found.length < most && !(await engine.controls.refusalFor(user))) found.push(user);
  return found;
}

async function whoSees(
  door: Door,
  users: string[],
  { place, requester }: Approval,
  channels: string[],
): Promise<Set<string>> {
  const members = await Promise.all(
    channels.map(async (channel) => {
      if (channel === place.channel && place.direct) return new Set([requester.id]);
      return door.directory.channelMembers(channel);
    }),
  );
  return new Set(users.filter((user) => members.some((set) => set.has(user))));
}
