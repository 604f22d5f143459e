import { quoted } from "../../../core/words.ts";
import { hasChanged, prevailing } from "../log-clues.ts";
import type { Explanation, Trouble } from "./explanation.ts";
import { workloadFault } from "./kubernetes.ts";
import { outOfMemory, stuckProcess } from "./service.ts";

/** A service logs the status of its own replies too, so a status counts only where it was another's answer. */
const answered = (status: string): string =>
  String.raw`(?:\b(?:returned|responded|replied|answered|received|got|upstream|(?:failed with|unexpected|bad) (?:http )?(?:status|response))\b\D{0,30}|\bhttps?://\S+\W+(?:status\W*)?|(?:HTTP|Client|Server)Error\w*\W+)(?:${status})\b(?! ?(?:ms|rows|bytes|items))`;

/** What clients log when a call to something else fails. The first that fits counts. */
const FAILED_CALLS = Object.entries({
  "a service that it calls is limiting its requests": [
    answered("429"),
    "too ?many ?requests|rate.?limit(?:ed|.?exceeded|.?error|.?reached)|Throttling|SlowDown|ThroughputExceeded|quota.?exceeded|RESOURCE_?EXHAUSTED",
  ],
  "it has run out of connections": [
    "too many (?:clients|connections)|remaining connection slots|max(?:imum)? number of clients|max_(?:user_connections|client_conn)",
    "connection is not available|QueuePool limit|pool.{0,30}(?:exhausted|time(?:d )?out|is full)|(?:acquir|obtain|fetch)\\w* (?:a )?(?:new |JDBC )?connection",
  ],
  "its TLS connections fail": [
    "\\b(?:x509|tls): |SSLHandshake|SSLError|PKIX|handshake fail|certificate.verify.failed|self.signed.cert|UNABLE_TO_VERIFY|ERR_(?:TLS|SSL)_",
  ],
  "its credentials are refused": [
    answered("401|403"),
    "password authentication failed|access denied for user|ExpiredToken|InvalidClientTokenId|invalid_client|WRONGPASS",
  ],
  "its database is refusing work": [
    "read.only (?:transaction|replica|option)|database system is|not ?(?:writable ?)?primary|server has gone away|OOM command not allowed|CLUSTERDOWN",
    "lock wait timeout|deadlock (?:found|detected)",
  ],
  "a service that it calls is failing": [
    answered("50[0234]"),
    "no healthy upstream|upstream connect error|code = Unavailable|\\b14 UNAVAILABLE|circuit.?breaker.{0,40}open|(?:leader|brokers?).?not.?available",
  ],
  "its calls to something else fail or time out": [
    "\\bE(?:CONNREFUSED|CONNRESET|TIMEDOUT|AI_AGAIN)\\b|connection (?:refused|reset)|socket hang up|name resolution|network is unreachable",
    "(?:read|connect(?:ion)?|socket|upstream|i/o|statement) ?time(?:d )?out|deadline.?exceeded",
  ],
}).map(([cause, sources]) => ({ cause, words: new RegExp(sources.join("|"), "i") }));

/** One or two are a hiccup. */
const LEAST_LINES = 3;

/** Such errors begin after a deploy as readily as at any other time, so they are no evidence against it. */
export function failedCalls(trouble: Trouble): Explanation | undefined {
  const { logs, onset, kubernetes } = trouble;
  // The calls of a process that is itself broken fail too.
  const own = [workloadFault(kubernetes), outOfMemory(trouble), stuckProcess(trouble)];
  if (own.some((fault) => fault?.confidence === "high")) return undefined;
  const kindOf = ({ example }: { example: string }) => FAILED_CALLS.find(({ words }) => words.test(example));
  const patterns = prevailing(
    logs,
    onset,
    (pattern) => (pattern.level === "error" || hasChanged(pattern)) && kindOf(pattern) !== undefined,
  );
  const [main] = patterns.toSorted((a, b) => b.count - a.count);
  const kind = main && kindOf(main);
  if (!kind || patterns.reduce((lines, { count }) => lines + count, 0) < LEAST_LINES) return undefined;
  return { cause: kind.cause, confidence: "medium", because: `the logs say ${quoted(main.example)}` };
}
