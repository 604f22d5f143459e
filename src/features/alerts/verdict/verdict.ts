import { atMost, inline, listed, quoted } from "../../../core/words.ts";
import { onsetOfCause, type Evidence } from "../evidence.ts";
import { serviceAt } from "../log-clues.ts";
import { isBeyondDeploys } from "../signal.ts";
import { judgeDeploy } from "./deploy.ts";
import type { Explanation, Trouble } from "./explanation.ts";
import { failedCalls } from "./failed-calls.ts";
import { clusterFault, crashIn, workloadFault } from "./kubernetes.ts";
import { fullDisk, outOfMemory, stuckProcess, surroundings, unreachable } from "./service.ts";

/** Twice the usual traffic is a surge. Less comes and goes with the time of day. */
const SURGE = 2;
const MOST_NAMED = 5;

export interface Verdict {
  /** Missing if the cause is not known. */
  explanation?: Explanation;
  ruledOut: string[];
  /** A deploy whose timing fits, though the evidence points elsewhere. */
  alsoPossible?: string;
}

/** What the evidence supports. It is a pure function: it reads nothing else, not even the clock. */
export function judge(evidence: Evidence): Verdict {
  const own = ownTrouble(evidence);
  const { suspect, ruledOut } = judgeDeploy(own);
  const others = { ruledOut: [...(ruledOut ? [ruledOut] : []), ...cleared(evidence)] };
  if (isBeyondDeploys(own.signal)) return { ...others, explanation: beyondDeploys(own) };

  const outside = firmest([
    surroundings(own),
    anotherService(evidence, own),
    surge(evidence),
    failedCalls(own),
  ]);
  if (outside && outside.confidence !== "low")
    return {
      ...others,
      explanation: outside,
      alsoPossible: suspect && `${suspect.cause}, by its timing alone`,
    };
  return { ...others, explanation: inside(own, suspect) ?? outside ?? ownMetrics(evidence) };
}

function ownTrouble(evidence: Evidence): Trouble {
  const { signal, onset, expression, causes, target, kubernetes } = evidence;
  const isMeasured =
    expression?.began_at !== undefined || (target !== undefined && causes?.cause === target.service);
  // Pods that were already failing date the trouble better than an alert that waits out its `for`.
  const crashedAt = signal === "workload" ? crashIn(kubernetes)?.since : undefined;
  const began = Math.min(onset, crashedAt ?? onset, unreachable({ ...evidence, isMeasured })?.since ?? onset);
  return { ...evidence, onset: began, isMeasured };
}

function beyondDeploys(trouble: Trouble): Explanation | undefined {
  if (trouble.signal === "certificate") {
    const because = "that is what the alert measures";
    return {
      cause: "a certificate is near its end, or past it",
      confidence: "medium",
      because,
      fix: { words: "renew it" },
    };
  }
  if (trouble.signal === "disk") return fullDisk(trouble) ?? storageFault(trouble);
  return trouble.signal === "machine" ? clusterFault(trouble.kubernetes) : undefined;
}

function storageFault({ kubernetes }: Trouble): Explanation | undefined {
  const rows =
    kubernetes?.rows.filter(({ kind, reason }) => kind.includes("Volume") || reason === "DiskPressure") ?? [];
  return clusterFault(kubernetes && { ...kubernetes, rows });
}

/** A cause within a service: its release, its pods or its process. */
function inside(trouble: Trouble, deploy: Explanation | undefined): Explanation | undefined {
  if (deploy && deploy.confidence !== "low") return deploy;
  const fault = workloadFault(trouble.kubernetes) ?? clusterFault(trouble.kubernetes);
  // That pods fail is a fact. That this is why the service is slow or behind is an inference.
  const isDirect = trouble.signal === "workload" || fault?.confidence === "low";
  return firmest([
    fault && !isDirect ? { ...fault, confidence: "medium" as const } : fault,
    stuckProcess(trouble),
    outOfMemory(trouble),
    deploy,
  ]);
}

/** The first that is more than a lead, or else the first lead. */
function firmest(found: (Explanation | undefined)[]): Explanation | undefined {
  return found.find((each) => each && each.confidence !== "low") ?? found.find(Boolean);
}

/** A host that the logs cannot reach, or a service that the metrics blame, with its own cause if that was found. */
function anotherService(evidence: Evidence, own: Trouble): Explanation | undefined {
  const { causes, target, lead, otherAlerts = [] } = evidence;
  const host = unreachable(own);
  const blamed = causes?.cause && causes.cause !== target?.service ? causes.rows[0] : undefined;
  const service = (host && serviceAt(host.host)) ?? blamed?.service;
  const agrees = blamed !== undefined && blamed.service === service;
  const isAlerting = service !== undefined && otherAlerts.some((labels) => labels.service === service);
  const isDown = lead?.health?.healthy === false || crashIn(lead?.kubernetes) !== undefined;

  let found: Explanation;
  if (host) {
    const isNamed = serviceAt(host.host) !== undefined;
    const second =
      isNamed &&
      (agrees ? "its metrics agree" : isAlerting ? "it has an alert of its own" : isDown && "it is down");
    found = second ? { ...host, confidence: "high", because: `${host.because}, and ${second}` } : host;
    if (!isNamed || !(agrees || isDown)) return found;
  } else if (blamed) {
    const because = `its ${inline(blamed.evidence, 200)}`;
    found = {
      cause: `another service, ${quoted(blamed.service)}`,
      confidence: causes?.confidence ?? "low",
      because,
    };
  } else return undefined;
  if (!lead || found.confidence === "low") return found;

  const onset = Math.min(own.onset, (agrees && onsetOfCause(causes)) || own.onset);
  const theirs: Trouble = { ...lead, signal: isDown ? "availability" : "latency", onset, isMeasured: agrees };
  const deeper =
    surroundings(theirs) ??
    unreachable(theirs) ??
    (agrees ? surge(evidence, service) : undefined) ??
    failedCalls(theirs) ??
    inside(theirs, judgeDeploy(theirs).suspect);
  if (!deeper || deeper.confidence === "low") return found;
  return {
    cause: `${found.cause}; behind that, ${deeper.cause}`,
    confidence: deeper.confidence === "high" ? found.confidence : "medium",
    because: `${found.because}; there, ${deeper.because}`,
    fix: deeper.fix && { ...deeper.fix, words: `in ${quoted(service ?? "")}, ${deeper.fix.words}` },
  };
}

function surge({ causes, target }: Evidence, service = target?.service): Explanation | undefined {
  const row = causes?.cause ? causes.rows.find((each) => each.service === service) : undefined;
  const traffic = row?.changes.find(({ signal }) => signal === "traffic");
  if (!row || !traffic?.before || (traffic.after ?? 0) < traffic.before * SURGE) return undefined;
  return { cause: "a surge of traffic", confidence: "medium", because: `its ${inline(row.evidence, 200)}` };
}

function ownMetrics({ causes, target }: Evidence): Explanation | undefined {
  const [row] = causes?.rows ?? [];
  if (!row || causes?.cause !== target?.service) return undefined;
  const because = `its ${inline(row.evidence, 200)}, and no other service's metrics explain that`;
  return {
    cause: `something in ${quoted(row.service)} itself; what, is not known`,
    confidence: "low",
    because,
  };
}

/** What was looked at, and found in order. */
function cleared(evidence: Evidence): string[] {
  const { causes, target, kubernetes, signal, lead } = evidence;
  if (isBeyondDeploys(signal)) return [];
  const normal = (causes?.normal ?? [])
    .map(({ service }) => service)
    .filter((service) => service !== target?.service && service !== lead?.target?.service)
    .map((service) => quoted(service));
  return [
    normal.length > 0 && `${listed(atMost(normal, MOST_NAMED))}, whose metrics are as usual`,
    kubernetes?.rows.length === 0 && kubernetes.unread.length === 0 && "a fault that Kubernetes can see",
  ].filter((each) => typeof each === "string");
}
