import { groupBy } from "../../core/maps.ts";
import type { PlanContext } from "../../core/planner.ts";
import type { Place } from "../../core/request.ts";
import type { Board } from "../../core/outlet.ts";
import { count, elapsed, quoted } from "../../core/words.ts";
import { titleOf } from "../alerts/alert-event.ts";
import { activeAlerts } from "../alerts/alertmanager.ts";
import { episodeTitle, type Episode } from "../alerts/episodes.ts";
import { hasLabels } from "../alerts/labels.ts";
import { signalOf } from "../alerts/signal.ts";
import { askerIn, dataOf, type LookUp } from "../oncall/ops.ts";

const SHOWN = { threads: 15, titles: 3 };

/** Many sources never say that an alert is over, so after this long a line says when it was last heard of. */
const SILENT_MS = 6 * 3_600_000;

export type AlertGroupAt = { place: Place; episodes: Episode[] };

export function firingOf(groups: AlertGroupAt[]): Episode[] {
  return groups
    .flatMap(({ episodes }) => episodes)
    .filter(({ first, ended }) => !ended && signalOf(first.name) !== "heartbeat");
}

/** A Markdown list with a line for each outage, the latest first. */
export async function listFiring(board: Board, episodes: Episode[]): Promise<string> {
  const inOrder = episodes.toSorted((a, b) => a.first.at - b.first.at);
  const outages = groupBy(inOrder, ({ outage, first }) => outage?.id ?? first.id);
  const lines = [...outages.values()]
    .reverse()
    .slice(0, SHOWN.threads)
    .map(async (members) => {
      const lead = members.find(({ outage }) => outage?.leads) ?? members[0];
      const place = lead?.look?.place ?? lead?.first.post?.place;
      const url = place && (await board.linkTo(place).catch(() => undefined));
      const titles = members.map(episodeTitle);
      const silence = Date.now() - members.reduce((last, { heardAt }) => Math.max(last, heardAt), 0);
      const isDoubtful = silence > SILENT_MS && members.every(({ listed }) => listed !== "yes");
      return [
        `- ${someOf(titles)}, for ${elapsed(Date.now() - (lead?.first.at ?? 0))}`,
        url ? `, in [this thread](${url})` : place ? "" : ", waiting for triage",
        isDoubtful ? `; last heard of ${elapsed(silence)} ago` : "",
      ].join("");
    });
  const rest = outages.size - SHOWN.threads;
  return [...(await Promise.all(lines)), ...(rest > 0 ? [`- and ${count(rest, "older one")}`] : [])].join(
    "\n",
  );
}

/** A line for what Alertmanager lists and no channel has had, or for the fact that it did not answer. */
export async function unposted(
  lookUp: LookUp,
  context: PlanContext,
  groups: AlertGroupAt[],
): Promise<string> {
  const outcome = await lookUp(askerIn(context), "active_alerts");
  if (!outcome) return "";
  const rows = dataOf(outcome, activeAlerts)?.rows;
  if (!rows) return `- Alertmanager was not checked: ${quoted(outcome.text)}`;
  const known = firingOf(groups).filter(({ first }) => first.labels.alertname);
  const titles = rows
    .filter(({ labels, state }) => state === "firing" && signalOf(labels.alertname ?? "") !== "heartbeat")
    .filter(({ labels }) => !known.some(({ first }) => hasLabels(labels, first.labels)))
    .map(({ labels }) => titleOf({ labels }));
  return titles.length > 0 ? `- In Alertmanager, with no thread: ${someOf(titles, SHOWN.threads)}` : "";
}

function someOf(titles: string[], most = SHOWN.titles): string {
  const shown = titles.slice(0, most).map((title) => quoted(title));
  return shown.join(", ") + (titles.length > most ? ` and ${titles.length - most} more` : "");
}
