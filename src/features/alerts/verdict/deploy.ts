import { elapsed, quoted } from "../../../core/words.ts";
import { telling } from "../log-clues.ts";
import type { Logs } from "../readings.ts";
import { isBeyondDeploys } from "../signal.ts";
import type { Explanation, Trouble } from "./explanation.ts";
import { tiesTo } from "./release-ties.ts";

/** A release that breaks something mostly does so as it rolls out, and an alert's `for` adds up to 15 minutes. */
export const SUSPECT_FOR = 30 * 60_000;

/** Under this share of failed requests, in per cent, a service is taken to be serving. */
const FEW_ERRORS = 1;

const BY_TIMING = "that is timing alone, so check that no flag or setting changed then";

export interface DeployVerdict {
  suspect?: Explanation;
  ruledOut?: string;
}

/** A deploy is a suspect only if the trouble began after it, in a signal that a deploy can move. */
export function judgeDeploy(trouble: Trouble): DeployVerdict {
  const { deploys, signal, onset } = trouble;
  const current = deploys?.rows.find((row) => row.current);
  if (!deploys || !current) return {};
  const name = `the deploy of ${quoted(current.version)}`;
  if (isBeyondDeploys(signal))
    return { ruledOut: `${name}, as this alert is not about what a deploy changes` };
  if (deploys.rolled_back_from && (current.deployed_at ?? 0) > onset - SUSPECT_FOR)
    return { ruledOut: `the last release, as the rollback to ${quoted(current.version)} did not cure this` };

  const at = deploys.deployed_at;
  if (at === undefined) return {};
  if (at > onset)
    return {
      ruledOut: `${name}, as the trouble began ${elapsed(at - onset)} before it`,
      suspect: earlierDeploy(trouble),
    };
  // A rollout that Kubernetes gave up on explains an alert about its pods, however long ago it began.
  if (onset - at > SUSPECT_FOR && !(current.status === "failed" && signal === "workload"))
    return { ruledOut: `${name}, which came ${elapsed(onset - at)} before the trouble` };
  if (wasFailingBefore(trouble, at)) return { ruledOut: `${name}, as the same errors were logged before it` };

  const { signs, isDirect, objection } = tiesTo(current, at, trouble);
  const began = `the ${trouble.isMeasured ? "trouble" : "alert"} began ${elapsed(onset - at)} after it`;
  const because = [began, ...signs].join(", and ");
  const isUntied = signs.length === 0 && !isTimingEnough(trouble, at);
  const but = objection ?? (isUntied ? "nothing else ties the two" : undefined);
  if (but) return { suspect: { cause: name, confidence: "low", because: `${because}, but ${but}` } };

  const previous = deploys.rows.find((row) => row.revision === deploys.previous_revision);
  const to = deploys.previous_revision;
  const args = { ...trouble.target, to_revision: to ?? "", expected_revision: current.revision };
  const fix = {
    words: `roll back to ${quoted(previous?.version ?? to ?? "")}`,
    call: { label: "Roll back", tool: "rollback_deploy", args } as const,
  };
  return {
    suspect: {
      cause: name,
      confidence: isDirect ? "high" : "medium",
      because: isDirect ? because : `${because}; ${BY_TIMING}`,
      fix: to ? fix : undefined,
    },
  };
}

/** Going back one release would return to this one, so it gets no fix. */
function earlierDeploy({ deploys, onset }: Trouble): Explanation | undefined {
  const earlier = deploys?.rows.find(
    ({ deployed_at: at = Infinity, status }) => at <= onset && status !== "failed",
  );
  const gap = onset - (earlier?.deployed_at ?? 0);
  if (!earlier || gap > SUSPECT_FOR) return undefined;
  const because = `the trouble began ${elapsed(gap)} after it, though a later deploy has replaced it`;
  return { cause: `the earlier deploy of ${quoted(earlier.version)}`, confidence: "low", because };
}

function wasFailingBefore({ signal, logs, onset, isMeasured }: Trouble, at: number): boolean {
  const errors = telling(logs, onset).filter(({ level }) => level === "error");
  return signal === "errors" && !isMeasured && areOlder(errors, at);
}

function areOlder(errors: Logs["rows"], at: number): boolean {
  return (
    errors.length > 0 && errors.every(({ trend, first_seen: first = at }) => trend === "steady" && first < at)
  );
}

/**
 * It is not if nobody knows what the alert measures, if the errors that it reports are nowhere to be seen, or if they
 * may be the ones that were being logged all along.
 */
function isTimingEnough({ signal, errors, health, logs, isMeasured }: Trouble, at: number): boolean {
  const percent = errors?.percent ?? undefined;
  if (signal === "other") return (percent ?? 0) >= FEW_ERRORS || health?.healthy === false;
  if (signal !== "errors" || isMeasured) return true;
  const logged = logs?.rows.filter((row) => row.level === "error" && row.ongoing && !row.unreachable) ?? [];
  return (percent ?? FEW_ERRORS) >= FEW_ERRORS && !areOlder(logged, at);
}
