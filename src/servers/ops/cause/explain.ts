import { type Change, isResource, isSymptom } from "./changes.ts";
import type { Graph } from "./graph.ts";
import { rise, type Suspect, weigh } from "./suspects.ts";

/** The strength of a clear doubling. Healthy services do less than that. */
export const STANDS_OUT = 2;

/** Only the strongest are tried as explanations, so that a wide outage is not compared pair by pair. */
const MOST_CANDIDATES = 50;

export interface Setting {
  graph: Graph;
  /** From 0 to 1: how likely it is that a call is made which the graph does not show. */
  doubt: number;
  /** Changes that begin within this many steps of each other began together. */
  together: number;
}

export interface Link {
  to: Suspect;
  /** How much of the trouble it accounts for, up to 1. */
  share: number;
}

const evidence = ({ symptoms, internal }: Suspect): number => weigh(symptoms) + weigh(internal);

/** Links each suspect to the dependency that best accounts for its trouble. The links have no cycle. */
export function explain(suspects: Suspect[], setting: Setting): Map<Suspect, Link> {
  const candidates = suspects.toSorted((a, b) => evidence(b) - evidence(a)).slice(0, MOST_CANDIDATES);
  const choices = suspects.map((from) => {
    const options = candidates
      .map((to) => ({ to, share: to === from ? 0 : shareOf(from, to, setting) }))
      .filter(({ share }) => share > 0);
    // Of two that fit, the one that more of the requests pass through is the likelier.
    const merit = ({ to, share }: Link) =>
      share * evidence(to) * Math.sqrt(Math.min(1, callsPerRequest(from, to)));
    return { from, options: options.sort((a, b) => merit(b) - merit(a)) };
  });

  const links = new Map<Suspect, Link>();
  const leadsTo = (start: Suspect | undefined, end: Suspect): boolean =>
    start !== undefined && (start === end || leadsTo(links.get(start)?.to, end));
  // The surest first, so that a cycle is cut at its weakest link.
  choices.sort((a, b) => (b.options[0]?.share ?? 0) - (a.options[0]?.share ?? 0));
  for (const { from, options } of choices) {
    const link = options.find(({ to }) => !leadsTo(to, from));
    if (link) links.set(from, link);
  }
  return links;
}

/** What a dependency may be to blame for. Failing a symptom, that is a signal of the team's own, such as a backlog. */
export function effectsOf({ symptoms, internal }: Suspect): Change[] {
  return symptoms.length > 0 ? symptoms : internal.filter(({ series }) => !isResource(series));
}

function shareOf(from: Suspect, to: Suspect, { graph, doubt, together }: Setting): number {
  const effects = effectsOf(from);
  const [main] = effects;
  if (!main || main.direction === "stopped") return 0;
  const calls = graph.isReachedBy(to.service, from.service);
  const isCalled = graph.reaches(to.service, from.service);
  // A call that is only guessed at should not hand strong evidence on to weak.
  const likelihood = calls ? 1 : isCalled ? 0 : doubt * Math.min(1, evidence(to) / evidence(from));
  if (likelihood === 0) return 0;

  const pair = { from, to, isOneWay: calls && !isCalled };
  const parts = to.symptoms.filter(({ onset }) => Math.abs(onset - main.onset) <= together);
  const total = (weight: (effect: Change) => number) =>
    effects.reduce((sum, effect) => sum + effect.strength * weight(effect), 0);
  const bySymptoms = total((effect) => coverage(effect, parts, pair)) / total(() => 1);

  // A database may report no requests at all. What fills up, such as memory, may have begun long before.
  const internal = weigh(to.internal.filter(({ onset }) => onset <= main.onset + together));
  const isLead = pair.isOneWay && internal >= STANDS_OUT && isSymptom(main.series);
  const byInternal = isLead ? Math.min(1, internal / (weigh(effects) + 2 * weigh(from.internal))) : 0;
  return likelihood * Math.max(bySymptoms, byInternal);
}

/** How much of a caller's change the callee's symptoms account for, from 0 to 1. */
function coverage(
  whole: Change,
  parts: Change[],
  { from, to, isOneWay }: { from: Suspect; to: Suspect; isOneWay: boolean },
): number {
  const same = parts.filter(({ series }) => series.signal === whole.series.signal);
  // A mean is best compared with a mean, and a percentile with a percentile.
  const alike = same.filter(({ series }) => series.variant === whole.series.variant);
  const calls = callsPerRequest(from, to);
  const cover = (part: Change): number => {
    if (part.direction === "stopped") return 1;
    // Time-outs turn latency into errors, and retries do the reverse, in amounts that cannot be compared.
    if (!same.includes(part)) {
      if (!isOneWay || part.strength < STANDS_OUT) return 0;
      return 0.75 * Math.min(1, calls) * Math.min(1, part.strength / whole.strength);
    }
    if (alike.length > 0 && !alike.includes(part)) return 0;
    // Where the graph does not say which calls which: a caller's other work dilutes its callee's trouble.
    const isDeeper =
      part.series.signal === "latency"
        ? part.after / part.before > whole.after / whole.before
        : part.after > whole.after;
    if (!isOneWay && !isDeeper) return 0;
    // Percentiles do not add up exactly, so half of a rise counts as all of it. A doubtful change counts for less.
    return (
      Math.min(1, (2 * calls * rise(part)) / rise(whole)) *
      Math.min(1, part.strength / Math.min(1, whole.strength))
    );
  };
  return parts.reduce((most, part) => Math.max(most, cover(part)), 0);
}

/** At most 4, since a busy callee owes most of its traffic to other callers. */
function callsPerRequest(from: Suspect, to: Suspect): number {
  return from.traffic && to.traffic ? Math.min(4, to.traffic / from.traffic) : 1;
}
