import { messageOf } from "../../core/errors.ts";
import { getOrInsert } from "../../core/maps.ts";
import type { Panel } from "../../core/outlet.ts";
import { clip, count, elapsed } from "../../core/words.ts";
import { toOutbox } from "../../engine/index.ts";
import type { Change, Consumer } from "../../storage/index.ts";
import { requesterFor, type AlertDeps } from "./deps.ts";
import {
  changeJoinable,
  outageMailbox,
  outageRecord,
  outageVerdict,
  type Member,
  type OutageVerdict,
} from "./outages.ts";
import { withdraw } from "./end-episode.ts";

/** A panel's text holds 3,000 characters. */
const NAMES_LENGTH = 2900;

/** Keeps an outage's list of alerts and its summary, and ends it once all of its alerts have ended. */
export function outageConsumer(deps: AlertDeps): Consumer {
  return outageMailbox.consumer(async (lease) => {
    const { id, messages } = lease;
    const [stored, verdict] = await deps.store.getMany([outageRecord(id), outageVerdict(id)]);
    const news = messages.flatMap(({ member }) => member ?? []);
    const members = [
      ...new Map([...(stored?.members ?? []), ...news].map((each) => [each.id, each])).values(),
    ];
    const [lead] = members;
    const over = members.every(({ ended }) => ended);
    if (lead && members.length > 1) {
      // An alert that shares a service or a cause with any member belongs here too.
      const keys = news.flatMap((member) => member.keys);
      await changeJoinable(deps.store, lead.place.channel, id, (now) => ({
        keys: [...new Set([...now.keys, ...keys])],
      }));
      await draw(deps, lead, summaryOf(lead, members, verdict));
    }
    const ending = lead && over && !stored?.over ? await end(deps, lead, members) : [];
    // Otherwise the thread's last word would be that its own alert has resolved.
    if (lead && !over && news.includes(lead) && lead.ended?.resolved) {
      const firing = members.filter(({ ended }) => !ended).length;
      ending.push(reply(lead, `**The outage goes on,** with ${count(firing, "alert")} still firing.`));
    }
    const taken = messages.flatMap((message) => lease.taking(message));
    await lease.commit([], [...taken, outageRecord(id).put({ members, over }), ...ending]);
    return undefined;
  });
}

/** Where the bot started the thread, its own post becomes the summary, so that the channel shows the true state. */
async function draw({ board, logger }: AlertDeps, lead: Member, panel: Panel): Promise<void> {
  const id = lead.text === undefined ? `${lead.id}:summary` : lead.id;
  try {
    await board.open(id, lead.place, panel);
    await board.update(id, panel);
  } catch (error) {
    logger.warn({ panel: id, cause: messageOf(error) }, "could not show an outage's summary");
  }
}

async function end(deps: AlertDeps, lead: Member, members: Member[]): Promise<Change[]> {
  const stops = members.map(async ({ name, place, agent, ended }) =>
    agent && ended ? withdraw(deps, requesterFor({ name }), place, [agent], ended) : [],
  );
  const changes = (await Promise.all(stops)).flat();
  const alerts = latestOfEach(members);
  if (alerts.length === 1 || alerts.some(({ ended }) => !ended?.resolved)) return changes;
  const text = `**The outage is over:** all ${alerts.length} alerts have resolved, after ${lasted(lead, members)}.`;
  return [...changes, reply(lead, text)];
}

function reply(lead: Member, text: string): Change {
  return toOutbox(lead.thread, { kind: "reply", place: lead.place, requester: requesterFor(lead), text });
}

/** An alert that fired anew within the outage counts once. */
function latestOfEach(members: Member[]): Member[] {
  return [...new Map(members.map((member) => [member.key, member])).values()];
}

function lasted(lead: Member, members: Member[]): string {
  return elapsed(members.reduce((last, { ended }) => Math.max(last, ended?.at ?? 0), 0) - lead.at);
}

function summaryOf(lead: Member, members: Member[], verdict: OutageVerdict | undefined): Panel {
  const alerts = latestOfEach(members);
  const inState = {
    Firing: alerts.filter(({ ended }) => !ended),
    "Fired anew elsewhere": alerts.filter(({ ended }) => ended && !ended.resolved),
    Resolved: alerts.filter(({ ended }) => ended?.resolved),
  };
  const lists = Object.entries(inState).flatMap(([state, some]) =>
    some.length > 0 ? [`${state}:\n${namesOf(some)}`] : [],
  );
  const [names, firing] = [lists.join("\n\n"), inState.Firing.length];
  const state =
    firing > 0
      ? `Outage, ${firing} of ${count(alerts.length, "alert")} firing`
      : inState.Resolved.length === alerts.length
        ? `Resolved outage, ${count(alerts.length, "alert")}`
        : "Outage continued elsewhere";
  const plain = (markdown: string): string => markdown.replace(/[`*]/g, "");
  const body =
    names.length > NAMES_LENGTH
      ? `${clip(names, NAMES_LENGTH)}\nList all has the rest.`
      : [names, lead.text].join("\n\n").trim();
  return {
    title: `${state}: ${lead.title}`,
    text: body,
    fields: [
      ...(verdict ? [{ label: "Suspected cause", value: plain(verdict.cause ?? "Not known") }] : []),
      ...(verdict?.fix && firing > 0 ? [{ label: "Fix", value: plain(verdict.fix) }] : []),
      firing > 0
        ? { label: "Began", value: { since: lead.at } }
        : { label: "Lasted", value: lasted(lead, members) },
    ],
    offers: [{ label: "List all", command: "alert list" }],
  };
}

/** A line for each name, such as `HighErrorRate on cart; checkout`. */
function namesOf(members: Member[]): string {
  const places = new Map<string, string[]>();
  for (const { title } of members) {
    const [name = "", place] = title.split(/ on (.*)/s);
    const known = getOrInsert(places, name, () => []);
    if (place) known.push(place);
  }
  return [...places]
    .map(([name, some]) => `• ${name}${some.length > 0 ? ` on ${some.join("; ")}` : ""}`)
    .join("\n");
}
