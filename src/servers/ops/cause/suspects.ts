import { group } from "d3-array";
import { groupBy } from "../../lists.ts";
import { type Change, type Findings, isResource, isSymptom, isTraffic } from "./changes.ts";
import type { Graph } from "./graph.ts";

/** A service with a thousand callers has a series for each. The strongest of a signal stand for the rest. */
const MOST_PER_SIGNAL = 50;

/** A service in which something changed. Each list has the strongest change first. */
export interface Suspect {
  service: string;
  traffic: number | undefined;
  /** What its callers feel: latency, errors, or that it is gone. */
  symptoms: Change[];
  /** Changes within it, such as in CPU or in a queue, that its traffic does not account for. */
  internal: Change[];
  /** Changes in its traffic, and those that follow from them. */
  load: Change[];
}

export function findSuspects(findings: Map<string, Findings>, graph: Graph, alerting: string): Suspect[] {
  const atCaller = faultsOfCallers(findings);
  const all = [...findings.values()].flatMap(({ changes }) => changes);
  const byService = group(
    all,
    (change) => (atCaller.has(change) && change.series.caller) || change.series.service,
  );
  const isGone = (service: string) =>
    byService.get(service)?.some(({ direction }) => direction === "stopped");

  return [...byService].map(([service, changes]) => {
    const traffic = findings.get(service)?.traffic;
    const demand = (traffic ? changes : byService.get(alerting))?.find(({ series }) => isTraffic(series));
    const suspect: Suspect = { service, traffic, symptoms: [], internal: [], load: [] };
    const kindOf = (change: Change): Change[] => {
      const { series, direction } = change;
      // Its requests stop anyway when its caller is gone.
      if (direction === "stopped")
        return !isResource(series) && graph.callers(service).some(isGone) ? suspect.load : suspect.symptoms;
      if (isSymptom(series)) return suspect.symptoms;
      return isTraffic(series) || follows(change, demand) ? suspect.load : suspect.internal;
    };
    for (const change of strongest(changes)) kindOf(change).push(change);
    return suspect;
  });
}

function strongest(changes: Change[]): Change[] {
  const sorted = changes.toSorted((a, b) => b.strength - a.strength);
  const kept = new Set(groupBy(sorted, signalOf).flatMap((alike) => alike.slice(0, MOST_PER_SIGNAL)));
  return sorted.filter((change) => kept.has(change));
}

const signalOf = ({ series }: Change): string => series.signal;

/** Whether it moved as the traffic did, and at most twice as far. */
function follows(change: Change, demand: Change | undefined): boolean {
  const factor = ({ before, after }: Change) => Math.max(after / before, before / after);
  return change.direction === demand?.direction && factor(change) <= 2 * factor(demand);
}

/**
 * What a caller sees is evidence about the callee, unless the callee looks well both to itself and to other callers,
 * or this caller alone sees trouble in several callees, or in the calls both to and from it. Then the fault is in the caller's network.
 */
function faultsOfCallers(findings: Map<string, Findings>): Set<Change> {
  const lone = [...findings.values()].flatMap(({ compared, changes }) => {
    const observers = group(
      compared,
      ({ signal }) => signal,
      ({ caller }) => caller,
    );
    const symptoms = changes.filter(({ series, direction }) => isSymptom(series) && direction !== "stopped");
    const shared = withPeer(symptoms, signalOf, "caller");
    return symptoms.flatMap((change) => {
      const seenBy = observers.get(change.series.signal);
      if (!change.series.caller || !seenBy || seenBy.size === 1 || shared.has(change)) return [];
      // The callee itself is the observer with no name.
      return [{ change, isDenied: seenBy.size > 2 && seenBy.has(undefined) }];
    });
  });
  const all = lone.map(({ change }) => change);
  const withSibling = withPeer(all, ({ series }) => `${series.signal} ${series.caller}`, "service");
  return new Set(
    lone
      .filter(
        ({ change, isDenied }) => isDenied || withSibling.has(change) || isSlowBothWays(change, findings),
      )
      .map(({ change }) => change),
  );
}

/** The changes beside which one of the same kind, but of another caller or service, rose at least a quarter as far. */
function withPeer(
  changes: Change[],
  kindOf: (change: Change) => string,
  differs: "caller" | "service",
): Set<Change> {
  const sorted = changes.toSorted((a, b) => rise(b) - rise(a));
  const found = groupBy(sorted, kindOf).flatMap((alike) =>
    alike.filter((change) => {
      const peer = alike.find(({ series }) => series[differs] !== change.series[differs]);
      return peer && rise(peer) >= rise(change) / 4;
    }),
  );
  return new Set(found);
}

/** Whether the calls into the caller lose about as much on the way as this call out of it. */
function isSlowBothWays(outward: Change, findings: Map<string, Findings>): boolean {
  const { caller = "", signal } = outward.series;
  const changes = findings.get(caller)?.changes.filter(({ series }) => series.signal === signal) ?? [];
  const own = Math.max(0, ...changes.filter(({ series }) => !series.caller).map(rise));
  const lost = Math.max(0, ...changes.filter(({ series }) => series.caller).map(rise)) - own;
  return own > 0 && lost >= rise(outward) / 2 && lost <= rise(outward) * 2;
}

export function rise({ before, after }: Change): number {
  return after - before;
}

/** The strongest change counts in full. Signals tend to move together, so a rise in a second one adds half. */
export function weigh(changes: Change[]): number {
  const [first] = changes;
  const second = changes.find(
    ({ series, direction }) => series.signal !== first?.series.signal && direction !== "down",
  );
  return (first?.strength ?? 0) + (second?.strength ?? 0) / 2;
}
