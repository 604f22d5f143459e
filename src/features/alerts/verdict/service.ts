import { count, quoted } from "../../../core/words.ts";
import { prevailing, unreachableIn } from "../log-clues.ts";
import type { Explanation, Trouble } from "./explanation.ts";
import { clusterFault } from "./kubernetes.ts";

/** One or two failures to connect are a hiccup, unless the service is failing or cannot start. */
const LEAST_LINES = 3;

const DISK_FULL = /\bENOSPC\b|no space left on device|disk (?:is )?full|disk quota exceeded/i;
const EXPIRED = /certificate (?:has |is )?expired|CERT_HAS_EXPIRED|CertificateExpired/i;
const OUT_OF_MEMORY =
  /OutOfMemory|\bout of memory\b|\bMemoryError\b|cannot allocate memory|\bENOMEM\b|memory size of \d+ bytes exhausted/i;
const STUCK = /all goroutines are asleep|Java-level deadlock|\bEMFILE\b|too many open files/i;

/** Whether the alert says that the service fails or does not run, and not only that it is slow or busy. */
const isFailing = ({ signal, health }: Trouble): boolean =>
  ["errors", "availability", "workload"].includes(signal) || health?.healthy === false;

export function unreachable(trouble: Trouble): (Explanation & { host: string; since?: number }) | undefined {
  const found = unreachableIn(trouble.logs, trouble.onset);
  if (!found || (found.lines < LEAST_LINES && !isFailing(trouble))) return undefined;
  return {
    ...found,
    cause: `${quoted(found.host)} cannot be reached`,
    confidence: "medium",
    because: `the logs say so in ${count(found.lines, "line")}`,
  };
}

function logged({ logs, onset }: Trouble, words: RegExp, cause: string): Explanation | undefined {
  const [pattern] = prevailing(logs, onset, ({ example }) => words.test(example));
  return pattern && { cause, confidence: "high", because: `the logs say ${quoted(pattern.example)}` };
}

export const fullDisk = (trouble: Trouble): Explanation | undefined =>
  logged(trouble, DISK_FULL, "a disk is full");

export const outOfMemory = (trouble: Trouble): Explanation | undefined =>
  logged(trouble, OUT_OF_MEMORY, "it runs out of memory");

/** A fault in what the service runs on. A pod that waits for room explains only an alert about missing pods. */
export function surroundings(trouble: Trouble): Explanation | undefined {
  const isAboutPods = trouble.signal === "workload" || trouble.signal === "availability";
  const isNodeDown = trouble.kubernetes?.rows.some(
    ({ kind, reason }) => kind === "Node" && reason === "NotReady",
  );
  return (
    (isAboutPods || isNodeDown ? clusterFault(trouble.kubernetes) : undefined) ??
    fullDisk(trouble) ??
    logged(trouble, EXPIRED, "a certificate has expired")
  );
}

/** The only troubles that a restart is known to cure: a process that is stuck, or gone with nothing to start it again. */
export function stuckProcess(trouble: Trouble): Explanation | undefined {
  const { health, logs, kubernetes, target } = trouble;
  const fix = {
    words: "restart it",
    call: { label: "Restart", tool: "restart_service", args: { ...target } },
  } as const;
  const stuck = logged(trouble, STUCK, "its process is stuck");
  if (stuck) return { ...stuck, fix };
  if (health?.status !== "unreachable" || !health.detail.includes("ECONNREFUSED") || !logs || kubernetes)
    return undefined;
  const because = "its port refuses connections, and its logs blame nothing else";
  return { cause: "its process is not running", confidence: "medium", because, fix };
}
