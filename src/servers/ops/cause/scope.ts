import { foldName } from "../../choice.ts";
import type { Target } from "../catalogue.ts";
import type { Labels } from "../settings.ts";
import { ENVIRONMENT_LABELS, NAMESPACE_LABELS } from "./signals.ts";

/** Tells which series are from one environment, and which of its services each is about. */
export class Scope {
  readonly targets: Target[];
  readonly #environment: string;
  readonly #byName = new Map<string, Target>();
  /** Each `label=value` that the environment's services have, and each that only other environments have. */
  readonly #ours: Set<string>;
  readonly #theirs: Set<string>;

  constructor(all: Target[], environment: string) {
    this.#environment = environment;
    this.targets = all.filter((target) => target.environment === environment);
    // Metrics may use a service's label or its Deployment's name. Its own name comes last, and so wins.
    for (const target of this.targets) {
      for (const name of [target.kubernetes?.deployment, target.labels.service])
        if (name) this.#byName.set(foldName(name), target);
    }
    for (const target of this.targets) this.#byName.set(target.service, target);
    this.#ours = new Set(this.targets.flatMap(marksOf));
    this.#theirs = new Set(all.flatMap(marksOf).filter((mark) => !this.#ours.has(mark)));
  }

  /** The catalogue's name for a service, or the label's own value for one that is not in it. */
  name(label: string): string {
    return this.#byName.get(foldName(label))?.service ?? label;
  }

  /** Leaves out the series that are from another environment or about no service. */
  select<Item extends { labels: Labels }>(series: Item[]): Item[] {
    let kept = series.filter(({ labels }) => labels.service && this.#fits(labels));
    // An environment that the catalogue does not know is told apart only where some series name ours.
    for (const label of ENVIRONMENT_LABELS) {
      const isOurs = ({ labels: { [label]: value } }: Item) =>
        value !== undefined &&
        (this.#ours.has(`${label}=${value}`) || this.#environment.startsWith(foldName(value)));
      if (kept.some(isOurs)) kept = kept.filter((item) => isOurs(item) || !item.labels[label]);
    }
    return kept;
  }

  #fits({ service = "", ...labels }: Labels): boolean {
    const target = this.#byName.get(foldName(service));
    return Object.entries(labels).every(([name, value]) => {
      const namespace = NAMESPACE_LABELS.includes(name) ? target?.kubernetes?.namespace : undefined;
      // On what a caller saw, the namespace may be the caller's or the collector's.
      const wanted = labels.caller ? undefined : (target?.labels[name] ?? namespace);
      return wanted === undefined ? !this.#theirs.has(`${name}=${value}`) : wanted === value;
    });
  }
}

function marksOf({ labels, kubernetes, environment }: Target): string[] {
  return [
    ...Object.entries(labels).map(([name, value]) => `${name}=${value}`),
    ...(kubernetes ? NAMESPACE_LABELS.map((name) => `${name}=${kubernetes.namespace}`) : []),
    ...ENVIRONMENT_LABELS.map((name) => `${name}=${environment}`),
  ];
}
