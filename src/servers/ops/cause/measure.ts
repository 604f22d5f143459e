import { messageOf } from "../../tool-error.ts";
import { readRange } from "../backends/prometheus.ts";
import { formatLabels } from "../labels.ts";
import type { TargetContext } from "../operations.ts";
import type { Range } from "../series.ts";
import { Scope } from "./scope.ts";
import { defaultQueries } from "./signals.ts";
import { unitOf } from "./units.ts";

/** Every 30 seconds over two hours: about as often as metrics are scraped. */
const STEPS = 240;

export interface Measurement {
  signal: string;
  /** Left out if it is not known. */
  unit?: string;
  service: string;
  /** Set if this is what one caller saw of the service. */
  caller?: string;
  /** Its other labels, such as which percentile it is. */
  variant: string;
  /** One for each step of the range, and NaN where nothing was measured. */
  values: Float64Array;
}

export type Edge = [caller: string, callee: string];

export interface Measured {
  range: Range;
  signals: string[];
  series: Measurement[];
  edges: Edge[];
  /** The queries that failed, each with its reason. */
  failed: { signal: string; problem: string }[];
}

/** Reads each signal, for all of an environment's services at once, up to `end` (in epoch seconds). */
export async function measure(context: TargetContext, end: number): Promise<Measured> {
  const upToEnd = (seconds: number): Range => {
    const step = Math.ceil(seconds / STEPS);
    return { start: end - step * STEPS, end, step };
  };
  const measured = await read(context, upToEnd(context.settings.cause_window / 1000));
  const { step } = measured.range;
  const steps = measured.series.reduce((most, { values }) => {
    const first = values.findIndex(Number.isFinite);
    return first < 0 ? most : Math.max(most, values.length - first);
  }, 0);
  // A Prometheus that started minutes ago has too few points at this step, so it is read again more finely.
  return steps > 0 && steps < STEPS / 12 && step > 1 ? read(context, upToEnd(steps * step)) : measured;
}

async function read(context: TargetContext, range: Range): Promise<Measured> {
  const { settings, catalogue, target } = context;
  const scope = new Scope(catalogue.targets, target.environment);
  const defaults = defaultQueries(scope.targets.flatMap(({ labels }) => Object.keys(labels)));
  const listed = scope.targets.flatMap(({ service }) =>
    (catalogue.service(service).depends_on ?? []).map((callee): Edge => [service, scope.name(callee)]),
  );
  const failed: Measured["failed"] = [];

  async function run(signal: string, template: string | false): Promise<Measurement[]> {
    if (!template) return [];
    const query = template
      .replaceAll("$window", `${Math.ceil(settings.error_rate_window / 1000)}s`)
      .replaceAll("{environment}", target.environment);
    const isDefault = template === defaults.signals[signal];
    const unit = unitOf(signal, template, isDefault);
    try {
      const found = await readRange(context, query, range);
      if (found.length > 0 && !found.some(({ labels }) => labels.service) && !isDefault)
        throw new Error("None of its series has a service label.");
      return scope.select(found).map(({ labels: { __name__, service = "", caller, ...labels }, values }) => ({
        signal,
        unit,
        service: scope.name(service),
        ...(caller && { caller: scope.name(caller) }),
        variant: formatLabels(labels),
        values,
      }));
    } catch (error) {
      failed.push({ signal, problem: messageOf(error) });
      return [];
    }
  }

  const queries = Object.entries({ ...defaults.signals, ...settings.signals }).filter(([, query]) => query);
  // The default for traffic has the service graph in it already.
  const needsGraph = listed.length === 0 && settings.signals.traffic !== undefined;
  const [graph, ...bySignal] = await Promise.all([
    run("dependencies", settings.dependencies ?? (needsGraph && defaults.dependencies)),
    ...queries.map(([signal, query]) => run(signal, query)),
  ]);
  const series = bySignal.flat();
  if (failed[0] && series.length === 0)
    throw new Error(`Cannot read ${failed[0].signal}: ${failed[0].problem}`);
  const seen = [...graph, ...series].flatMap(({ caller, service }): Edge[] =>
    caller ? [[caller, service]] : [],
  );
  return { range, signals: queries.map(([signal]) => signal), series, edges: [...listed, ...seen], failed };
}
