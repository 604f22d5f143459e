import type { Change, Findings } from "./changes.ts";
import type { Graph } from "./graph.ts";

/** A score under this is within what healthy services do. */
const STANDS_OUT = 2;

/** A request may call a dependency several times, so a quarter of a caller's rise is enough to explain it. */
const EXPLAINS = 1 / 4;

export interface Suspect {
  service: string;
  /** Strongest first. */
  changes: Change[];
  onset: number;
  score: number;
  /** From the alerting service to this one, if it depends on it. */
  path: string[] | undefined;
  /** The service whose trouble accounts for this one's. */
  explainedBy: string | undefined;
}

export interface Ranking {
  suspects: Suspect[];
  /** How sure it is that the first suspect is the cause; null if nothing stands out. */
  confidence: "high" | "medium" | "low" | null;
}

const isSymptom = ({ series }: Change) => series.signal === "latency" || series.signal === "errors";
const rise = ({ before, after }: Change) => after - before;

export function rank(alerting: string, findings: Map<string, Findings>, graph: Graph): Ranking {
  const paths = graph.below(alerting);
  const suspects = new Map<string, Suspect>();
  for (const [service, found] of findings) {
    const changes = found.changes.toSorted((a, b) => b.strength - a.strength);
    const counted = changes.filter(({ series }) => series.signal !== "traffic");
    const [first] = counted;
    if (!first) continue;
    const path = paths.get(service);
    const score = first.strength * (path || paths.size === 1 ? 1 : 1 / 4);
    suspects.set(service, { service, changes, onset: first.onset, score, path, explainedBy: undefined });
  }
  for (const suspect of suspects.values()) {
    const symptom = suspect.changes.find(isSymptom);
    if (!symptom) continue;
    const callee = [...graph.below(suspect.service).keys()]
      .slice(1)
      .flatMap((name) => suspects.get(name) ?? [])
      .find(({ changes }) =>
        changes.some(
          (change) =>
            change.series.signal === symptom.series.signal && rise(change) >= EXPLAINS * rise(symptom),
        ),
      );
    suspect.explainedBy = callee?.service;
    if (callee) suspect.score /= 4;
  }
  const ranked = [...suspects.values()].sort((a, b) => b.score - a.score);
  return { suspects: ranked, confidence: (ranked[0]?.score ?? 0) >= STANDS_OUT ? "medium" : null };
}
