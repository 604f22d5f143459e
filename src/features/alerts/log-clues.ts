import type { Logs } from "./readings.ts";

/** Below this share of the errors, a kind of failure is a side issue, such as a tracing agent that is away. */
const LEAST_SHARE = 1 / 3;
/** What has been logged steadily for this long before the trouble began does not explain it. */
const BACKGROUND = 30 * 60_000;

const LOOPBACK = /^(?:localhost|127\.|0\.0\.0\.0|\[::1?\])/;

type Patterns = Logs["rows"];

const linesIn = (patterns: Patterns): number => patterns.reduce((total, { count }) => total + count, 0);

export const hasChanged = ({ trend }: Patterns[number]): boolean => trend === "new" || trend === "grown";

/** The errors that may explain a trouble: those that go on and are no background. Failing errors, the warnings. */
export function telling(logs: Logs | undefined, onset: number): Patterns {
  const ongoing = (logs?.rows ?? []).filter(
    ({ level, ongoing: goesOn, trend, first_seen: first = onset }) =>
      level !== "info" && goesOn && !(trend === "steady" && first < onset - BACKGROUND),
  );
  const errors = ongoing.filter(({ level }) => level === "error");
  return errors.length > 0 ? errors : ongoing;
}

/** Those of the telling patterns that pass a test, if they are a good part of them all, or of those that have changed. */
export function prevailing(
  logs: Logs | undefined,
  onset: number,
  test: (pattern: Patterns[number]) => boolean,
): Patterns {
  const all = telling(logs, onset);
  const found = all.filter(test);
  const changed = all.filter((pattern) => hasChanged(pattern) && pattern.count > 2);
  const isGoodPart = (among: Patterns): boolean =>
    among.length > 0 && linesIn(among.filter(test)) >= linesIn(among) * LEAST_SHARE;
  return isGoodPart(changed) || (isGoodPart(all) && linesIn(found) >= linesIn(changed)) ? found : [];
}

/** The host that the errors say cannot be reached. */
export function unreachableIn(
  logs: Logs | undefined,
  onset: number,
): { host: string; lines: number; since?: number } | undefined {
  const hosts = new Set(logs?.rows.flatMap(({ unreachable }) => unreachable ?? []));
  const found = [...hosts].map((host) => {
    const patterns = prevailing(logs, onset, ({ unreachable }) => unreachable === host);
    const times = patterns.flatMap(({ first_seen: first }) => first ?? []);
    return { host, lines: linesIn(patterns), since: times.length > 0 ? Math.min(...times) : undefined };
  });
  return found.sort((a, b) => b.lines - a.lines).find(({ lines }) => lines > 0);
}

/** Each service has a loopback of its own, so two that name it share nothing. */
export const isLoopback = (host: string): boolean => LOOPBACK.test(host);

/** The service that a host's name stands for inside a cluster: `db`, or `db.shop.svc`. */
export function serviceAt(host: string): string | undefined {
  return isLoopback(host) ? undefined : /^([a-z][\w-]*)(?:$|\.[\w-]+\.svc\b)/.exec(host)?.[1];
}
