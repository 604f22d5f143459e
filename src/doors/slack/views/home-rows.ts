import type { KnownBlock } from "@slack/types";
import { cardOf, isAlone, type Approval } from "../../../core/approval.ts";
import { groupBy } from "../../../core/maps.ts";
import type { Call, Run } from "../../../core/thread.ts";
import { clip, count, listed } from "../../../core/words.ts";
import { button, localTime, section } from "../blocks.ts";
import { argumentsLine } from "../cards/arguments.ts";
import { copyFor } from "../cards/copies.ts";
import { askedBy } from "../cards/wording.ts";
import type { Door } from "../door.ts";
import { code, escape } from "../text/wire.ts";

/** A row of App Home. It is drawn only if it is on the page that is shown. */
export type Row = () => Promise<KnownBlock>;

type Some<T> = [T, ...T[]];

function grouped<T>(items: T[], keyOf: (item: T) => string): Some<T>[] {
  return [...groupBy(items, keyOf).values()] as Some<T>[];
}

function callsLine({ secrets }: Door, calls: Some<Pick<Call, "tool" | "args">>): string {
  const [{ tool, args }] = calls;
  if (calls.length > 1)
    return `*${count(calls.length, "call")}* of ${listed(new Set(calls.map((call) => code(call.tool))))}`;
  return `${code(tool)} ${code(clip(argumentsLine(args, secrets.maskSecretsAndTokens) || " ", 150))}`;
}

/** A row is still of use without its link, so a message that cannot be found is no failure. */
async function linkTo({ workspace }: Door, label: string, channel?: string, ts?: string): Promise<string> {
  const url = channel && ts && (await workspace.permalink(channel, ts).catch(() => ""));
  return url ? ` · <${escape(url)}|${label}>` : "";
}

/** One row for each card, the soonest to expire first. */
export function cardRows(door: Door, user: string, approvals: Approval[], label: string): Row[] {
  const endOf = ({ expiresAt }: Approval): number => expiresAt ?? Number.MAX_SAFE_INTEGER;
  const sorted = approvals.toSorted((a, b) => endOf(a) - endOf(b) || a.createdAt - b.createdAt);
  return grouped(sorted, ({ id }) => cardOf(id)).map((calls) => async () => {
    const [first] = calls;
    const card = cardOf(first.id);
    const copy = await copyFor(door, card, user);
    const expiry = first.expiresAt ? ` · Expires ${localTime(first.expiresAt)}` : "";
    const link = await linkTo(door, "Go to the card", copy?.channel, copy?.ts);
    return section(
      `${callsLine(door, calls)}\n${askedBy(first)}, ${localTime(first.createdAt)}${expiry}${link}`,
      button("details", label, isAlone(first.id) ? first.id : card),
    );
  });
}

/** One row for each run whose writes a pause holds. */
export function heldRows(door: Door, held: { run: Run; call: Call }[]): Row[] {
  return grouped(held, ({ run }) => run.id).map(([{ run, call }, ...rest]) => async () => {
    const { channel, message, thread } = run.request.place;
    const link = await linkTo(door, "Go to the request", channel, message ?? thread);
    const what = callsLine(door, [call, ...rest.map((each) => each.call)]);
    const card = call.approval && (isAlone(call.approval) ? call.approval : cardOf(call.approval));
    return section(
      `${what}\n:double_vertical_bar: Held while writes are paused${link}`,
      card ? button("details", "Open", card) : undefined,
    );
  });
}
