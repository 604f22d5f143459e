import { quoted } from "../../../core/words.ts";
import type { Kubernetes } from "../readings.ts";
import type { Explanation } from "./explanation.ts";

type Row = Kubernetes["rows"][number];

/** With `isSymptom`, Kubernetes names only the symptom, and not what lies behind it. */
type Fault = [kind: RegExp, reason: RegExp, cause: (row: Row) => string, isSymptom?: true];

/** Faults of the cluster, which no release brings and no rollback cures. The deepest come first. */
const OF_THE_CLUSTER: Fault[] = [
  [/Node/, /NotReady|NetworkUnavailable/, ({ name }) => `the node ${quoted(name)} is not ready`],
  [/Node/, /Pressure/, ({ name, reason }) => `the node ${quoted(name)} is under ${quoted(reason)}`],
  [/Volume/, /Pending|Lost|Failed/, ({ name }) => `the volume ${quoted(name)} is not available`],
  [/Pod/, /Unschedulable/, () => "no node can take its pods"],
  [/Pod/, /FailedAttachVolume/, () => "a volume cannot be attached to its pods"],
  [/Deployment|Set|Job/, /FailedCreate/, () => "its pods cannot be created"],
];

/** Faults that a release can bring. */
const OF_THE_WORKLOAD: Fault[] = [
  [/Pod/, /ImagePull|ErrImage|InvalidImageName/, () => "its image cannot be pulled"],
  [
    /Pod/,
    /CreateContainer|RunContainerError|StartError|ContainerCannotRun/,
    () => "its container cannot be started",
  ],
  [/Pod/, /FailedMount/, () => "a volume cannot be mounted in its pods"],
  [/Pod/, /OOMKilled/, () => "it runs out of memory"],
  [/Pod/, /Evicted/, () => "its pods were evicted"],
  [/Job/, /DeadlineExceeded/, () => "the job ran past its deadline"],
  [/Pod/, /^Error$/, () => "its process exits", true],
  [/Pod/, /CrashLoopBackOff/, () => "its process keeps exiting", true],
  [/Job/, /BackoffLimitExceeded/, () => "the job failed on every try", true],
  [/Pod/, /Unhealthy/, () => "its pods fail their probes", true],
];

function explain(faults: Fault[], kubernetes: Kubernetes | undefined): Explanation | undefined {
  const rows = kubernetes?.rows ?? [];
  // An event counts only while its object is still in trouble. A controller has only its events to say why it is short of pods.
  const isCurrent = ({ source, kind, name }: Row): boolean =>
    source === "status" ||
    rows.some((row) => row.source === "status" && row.name === name) ||
    (kind.endsWith("Set") && /rollout at/.test(kubernetes?.summary ?? ""));
  for (const [kind, reason, cause, isSymptom] of faults) {
    const row = rows.find((each) => kind.test(each.kind) && reason.test(each.reason) && isCurrent(each));
    if (!row) continue;
    const says = `Kubernetes says ${quoted([row.reason, row.detail].filter(Boolean).join(": "))}`;
    return isSymptom
      ? { cause: `${cause(row)}, for a reason that is not known`, confidence: "low", because: says }
      : { cause: cause(row), confidence: "high", because: says };
  }
  return undefined;
}

export const clusterFault = (kubernetes: Kubernetes | undefined): Explanation | undefined =>
  explain(OF_THE_CLUSTER, kubernetes);

export const workloadFault = (kubernetes: Kubernetes | undefined): Explanation | undefined =>
  explain(OF_THE_WORKLOAD, kubernetes);

/** The pods that cannot start or stay up. */
export function crashesIn(kubernetes: Kubernetes | undefined): Row[] {
  const failing = /BackOff|ErrImage|InvalidImageName|CreateContainer|OOMKilled/;
  return kubernetes?.rows.filter(({ source, reason }) => source === "status" && failing.test(reason)) ?? [];
}

export const crashIn = (kubernetes: Kubernetes | undefined): Row | undefined => crashesIn(kubernetes)[0];
