const CANNOT_CONNECT =
  /\bE(?:CONNREFUSED|NOTFOUND|AI_AGAIN|TIMEDOUT|HOSTUNREACH|NETUNREACH)\b|connection (?:to \S+ )?(?:was )?(?:refused|timed out)|connect(?:ion)? ?time(?:d )?out|no such host|no route to host|network is unreachable|server misbehaving|failure in name resolution|i\/o timeout|UnknownHostException|name or service not known|(?:could ?n[o']t|cannot|can't|unable to|failed to) (?:connect|resolve|reach|translate host|establish)|error \d+ connecting/i;

const HOST = String.raw`(\[[\da-f:]+\]|[a-z\d][\w-]*(?:\.[a-z\d][\w-]*)*)`;

/** Where the common clients name the host, the most specific first. */
const PLACES = [
  String.raw`\blookup ${HOST}(?: on |:)`,
  String.raw`\bhost(?:name| name)?(?:=['"]?|: ?['"]?| ['"])${HOST}`,
  String.raw`\bserver (?:at|on) ['"]${HOST}`,
  String.raw`\bdial tcp[46]? ${HOST}`,
  String.raw`\b(?:E(?:CONNREFUSED|NOTFOUND|AI_AGAIN|TIMEDOUT|HOSTUNREACH|NETUNREACH)|UnknownHostException):? (?!(?:at|to|for|on|in|while|when|connect\w*|connection|error|after)\b)${HOST}`,
  // Java writes an address as db/10.0.0.7:5432.
  String.raw`(?<![\w./-])${HOST}/(?:(?:\d{1,3}\.){3}\d{1,3}|<unresolved>):\d`,
  String.raw`\bupstream: "\w+://${HOST}`,
  String.raw`\bconnect(?:ion|ing)? to ${HOST}(?:[:/]\d| port \d)`,
  String.raw`\b[a-z][\w+]*://(?:[^\s/@]*@)?${HOST}`,
  // Not a time of day, and not a place in the source code, such as db.js:41.
  String.raw`(?<![\w.:/-])((?:\d{1,3}\.){3}\d{1,3}|[a-z][\w.-]*)(?<!\.(?:[cm]?[jt]s|py|go|java|rb|rs|php|cs|kt|cc?|cpp)):\d{2,5}\b`,
].map((source) => new RegExp(source, "i"));

/** The host that a log message says cannot be reached, if it says so. */
export function unreachableHost(message: string): string | undefined {
  if (!CANNOT_CONNECT.test(message)) return undefined;
  return PLACES.map((place) => place.exec(message)?.[1])
    .find(Boolean)
    ?.toLowerCase();
}
