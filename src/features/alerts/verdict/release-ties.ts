import { elapsed, quoted } from "../../../core/words.ts";
import { hasChanged, telling } from "../log-clues.ts";
import type { Deploys, Logs } from "../readings.ts";
import type { Trouble } from "./explanation.ts";
import { crashesIn } from "./kubernetes.ts";

/** Errors that begin this soon came with the release: there was hardly time to change anything else. */
const AT_ONCE = 60_000;
/** Kubernetes' default deadline for a rollout. A release that served well for longer is only one of the suspects. */
const ROLLOUT = 10 * 60_000;

const SETTING_CHANGED =
  /\b(?:flag|toggle|config(?:uration)?|setting)s?\b.{0,80}\b(?:enabled|disabled|turned o(?:n|ff)|flipped|toggled|changed|updated|reloaded)\b/i;
/** A Deployment's pod is named after the hash of its revision. */
const POD_REVISION = /-([a-z\d]{6,10})-[a-z\d]{5}$/;

/** What ties a trouble to a deploy, beyond having begun after it. Each is worded as a clause. */
interface Ties {
  signs: string[];
  /** Whether the signs are the release's own, and not what any change at about that time would leave. */
  isDirect: boolean;
  /** What speaks for another change, such as a feature flag. */
  objection?: string;
}

export function tiesTo(current: Deploys["rows"][number], at: number, trouble: Trouble): Ties {
  const { logs, onset, kubernetes, isMeasured } = trouble;
  const errors = telling(logs, onset).filter(
    (row) => row.level === "error" && row.count > 2 && hasChanged(row) && (row.first_seen ?? 0) >= at,
  );
  const crashes = crashesIn(kubernetes);
  const signs = [
    errors.length > 0 && "the logs have new errors since",
    crashes[0] && `its pods are in ${quoted(crashes[0].reason)}`,
  ].filter((sign) => typeof sign === "string");

  const firstError = Math.min(...errors.map(({ first_seen: first = onset }) => first));
  const began = Math.min(onset, firstError);
  // An alert's own start says little, since it waits out its `for`.
  const isLate = (isMeasured || errors.length > 0) && began - at > ROLLOUT && current.status === "succeeded";
  // After a restart, two revisions run the same build.
  const isShared =
    current.deployed_at === at &&
    (spansRevisions(crashes.map(({ name }) => name)) ||
      (errors.length > 0 && errors.every(({ sources = [] }) => spansRevisions(sources))));
  const change = settingChanged(logs, at + AT_ONCE, began + AT_ONCE);
  const objections = [
    isShared && "pods of an older revision fail in the same way",
    change && `the logs tell of another change: ${quoted(change.example)}`,
    isLate && crashes.length === 0 && `it had served for ${elapsed(began - at)} by then`,
  ];
  return {
    signs,
    isDirect: firstError - at <= AT_ONCE || (crashes.length > 0 && !isLate),
    objection: objections.find((objection) => typeof objection === "string"),
  };
}

function spansRevisions(pods: string[]): boolean {
  return new Set(pods.flatMap((pod) => POD_REVISION.exec(pod)?.[1] ?? [])).size > 1;
}

/** `from` leaves out what a process says of its settings as it starts. */
function settingChanged(logs: Logs | undefined, from: number, to: number): Logs["rows"][number] | undefined {
  return logs?.rows.find(
    ({ level, trend, example, first_seen: first = 0 }) =>
      level !== "error" && trend === "new" && first > from && first <= to && SETTING_CHANGED.test(example),
  );
}
