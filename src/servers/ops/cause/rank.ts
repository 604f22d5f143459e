import type { Range } from "../series.ts";
import { type Change, type Findings, isResource, isTraffic, TOGETHER_SECONDS } from "./changes.ts";
import { effectsOf, explain, type Link, type Setting, STANDS_OUT } from "./explain.ts";
import type { Graph } from "./graph.ts";
import { findSuspects, type Suspect, weigh } from "./suspects.ts";

/** A little under a clear doubling. `npm run bench -- causes` checks it by leaving one system out. */
export const LEAST_SCORE = 1.75;

/** A spike of two minutes lasts four in a query's average. Where the steps are fine, so is that average. */
const SPIKE = { seconds: 240, steps: 8 };

export interface Ranked {
  service: string;
  score: number;
  /** What tells most comes first. */
  changes: Change[];
  /** The service whose trouble accounts for this one's. */
  explainedBy: string | undefined;
  /** Whether it is the alerting service, or accounts for that one's trouble. */
  linked: boolean;
}

/** Ranks the services in which something changed, by their own evidence and the blame that their callers hand on. */
export function rank(
  alerting: string,
  findings: Map<string, Findings>,
  graph: Graph,
  { start, end, step }: Range,
): Ranked[] {
  const suspects = findSuspects(findings, graph, alerting);
  const doubt = doubtOf(graph, [...findings.keys()], alerting);
  const setting = { graph, doubt, together: TOGETHER_SECONDS / step };
  const links = explain(suspects, setting);
  const origin = suspects.find(({ service }) => service === alerting);
  const [felt] = origin ? effectsOf(origin) : [];

  const received = new Map<Suspect, number>();
  for (const from of suspects) {
    // Callers feel one fault, so they are not each a new witness: four count as much as two.
    for (const [to, share] of chain(from, links))
      received.set(to, Math.hypot(received.get(to) ?? 0, share * weigh(effectsOf(from))));
  }
  const traced = new Map(origin && chain(origin, links));

  const ranked = suspects.map((suspect): Ranked => {
    const { service, symptoms, internal, load } = suspect;
    const changes = [...[...symptoms, ...internal].sort((a, b) => b.strength - a.strength), ...load];
    const link = links.get(suspect);
    // One that is explained keeps a quarter, and so stays among the next likeliest.
    const kept = 1 - 0.75 * (link?.share ?? 0);
    const blame =
      (weigh(symptoms) + (received.get(suspect) ?? 0) + agreement(suspect, setting)) * kept +
      (weigh(internal) * (1 + kept)) / 2;
    const steps = (end - start) / step + 1 - (changes[0]?.onset ?? 0);
    const lasting = isConfirmed(suspect)
      ? 1
      : Math.min(1, steps / Math.min(SPIKE.steps, SPIKE.seconds / step));

    const tie = suspect === origin ? 1 : (traced.get(suspect) ?? 0) * Math.min(1, felt?.strength ?? 0);
    // With no tie to the alert it counts half, and less if it is no known dependency or began at another time.
    const placed = graph.reaches(alerting, service) ? 1 : Math.max(1 / 4, doubt);
    const apart =
      Math.abs((changes[0]?.onset ?? 0) - (felt?.onset ?? (end - start) / step)) / setting.together;
    const relevance = tie + ((1 - tie) * placed) / 2 / Math.max(1, apart);
    const explainedBy = link && link.share >= 1 / 2 ? link.to.service : undefined;
    return { service, score: blame * lasting * relevance, changes, explainedBy, linked: tie >= 1 / 2 };
  });
  ranked.sort((a, b) => b.score - a.score);
  return withSurgeFirst(ranked, setting);
}

/** How sure it is that the first is the cause; null if nothing stands out. */
export function confidenceIn(
  [first, ...rest]: Ranked[],
  isDependency: boolean,
): "high" | "medium" | "low" | null {
  if (!first || first.score < LEAST_SCORE) return null;
  if (!first.linked || !isDependency) return "low";
  const rival = rest.find(({ explainedBy }) => !explainedBy)?.score ?? 0;
  return first.score >= 2 * Math.max(STANDS_OUT, rival) ? "high" : "medium";
}

/** Chance seldom brings a symptom and a rise within the service together, so the weaker of the two counts again. */
function agreement({ symptoms, internal }: Suspect, { together }: Setting): number {
  const [main] = symptoms;
  const alongside = internal.filter(
    ({ direction, onset }) => main && direction === "up" && Math.abs(onset - main.onset) <= together,
  );
  return Math.min(weigh(symptoms), weigh(alongside));
}

/** Whether it is more than a spike, however new: it is gone, its CPU or memory has risen, or two observers see it. */
function isConfirmed({ symptoms, internal }: Suspect): boolean {
  const clear = [...symptoms, ...internal].filter(({ strength }) => strength >= 1);
  const observers = new Set(
    clear.filter((change) => symptoms.includes(change)).map(({ series }) => series.caller),
  );
  return (
    observers.size > 1 || clear.some(({ series, direction }) => isResource(series) || direction === "stopped")
  );
}

/** Each suspect that the blame for `from` reaches, with the share that gets that far. */
function* chain(from: Suspect, links: Map<Suspect, Link>): Iterable<[Suspect, number]> {
  let share = 1;
  for (let link = links.get(from); link; link = links.get(link.to)) yield [link.to, (share *= link.share)];
}

/** The more services have no known caller, the likelier it is that the graph has gaps. One stray job says nothing. */
function doubtOf(graph: Graph, services: string[], alerting: string): number {
  const others = services.filter((service) => !graph.isReachedBy(alerting, service));
  const strays = others.filter((service) => graph.callers(service).length === 0).length;
  if (strays === others.length && graph.below(alerting).length === 1 && graph.callers(alerting).length === 0)
    return 1;
  return Math.min(1, (2 * Math.max(0, strays - 1)) / Math.max(1, others.length));
}

/** A service that buckles under more requests is not the cause, if they come from a caller that gets more itself. */
function withSurgeFirst(ranked: Ranked[], { graph, together }: Setting): Ranked[] {
  const [first] = ranked;
  const surgeIn = (row: Ranked | undefined) =>
    row?.changes.find(
      ({ series, direction, strength, onset }) =>
        isTraffic(series) &&
        direction === "up" &&
        strength >= STANDS_OUT &&
        Math.abs(onset - (first?.changes[0]?.onset ?? 0)) <= together,
    );
  // Overload shows as slowness. Errors alone bring more requests, as retries.
  const isSlow = first?.changes.some(({ series }) => series.signal === "latency");
  if (!first || !isSlow || !surgeIn(first)) return ranked;
  const path = new Set([first]);
  for (const { service } of path) {
    const callers = new Set(graph.callers(service));
    const caller = ranked.find((row) => callers.has(row.service) && surgeIn(row));
    if (caller) path.add(caller);
  }
  const source = [...path].at(-1) ?? first;
  const surge = surgeIn(source);
  if (source === first || !surge) return ranked;
  const changes = [surge, ...source.changes.filter((change) => change !== surge)];
  return [
    { ...first, service: source.service, changes, explainedBy: undefined },
    { ...first, explainedBy: source.service },
    ...ranked.filter((row) => row !== first && row !== source),
  ];
}
