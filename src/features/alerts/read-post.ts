import { digest } from "../../core/ids.ts";
import type { AppPost } from "../../core/outlet.ts";
import { clip, escapeRegExp } from "../../core/words.ts";
import { identifiedBy, TEXT_LENGTH, type Post, type AlertEvent } from "./alert-event.ts";
import { fieldsIn, labelSetsIn } from "./labels.ts";
import { LEADING_EMOJI, readStatus } from "./read-status.ts";

const LINK = /\bhttps?:\/\/([^\s/?#)]+)([^\s?#)]*)\S*/g;

export const LONGEST_POST = 40_000;
const MOST = { lineLength: 1000, words: 300 };

const GROUP_TITLE = /\[(FIRING|RESOLVED)(?::(\d+))?[^\]]*\]/i;
const STATUS =
  "firing|(?:re-?)?triggered|alerting|alarm|warn(?:ing)?|critical|problem|resolved|recovered|ok|closed";
const STATUS_PREFIX = new RegExp(String.raw`^(?:\[(?:${STATUS})[^\]]*\]:?|(?:${STATUS})\s*(?::|- ))\s*`, "i");

/** How a recovery's title goes on, after the name of its alert. */
const AFTERWORD =
  /^resolved in [^:]*:| (?:after|in|at) \d.*|(?<=resolved|closed|recovered) by [^:]*|\.? It was down .*/gi;

/** Words after which a number is a name, not a reading. */
const NUMBERED =
  "host|node|server|machine|vm|service|shard|instance|pod|worker|replica|partition|account|tenant|customer|cluster|zone|rack|port|db|broker";

/** What differs between repeats of one alert: emoji, times, readings and status. The number of a host is kept. */
const VOLATILE = new RegExp(
  [
    String.raw`(?<!\w):[a-z_]+:`,
    String.raw`\b\d{4}-\d\d-\d\dT?|(?<![\w.:-])\d\d?:\d\d(?::\d\d)?[\d.]*Z?|(?<=T)\d\d:[\d:.]+Z?`,
    String.raw`(?<!\b(?:${NUMBERED})(?:[ _]?id)? ?[:=]? ?#?)(?<![\w.:/-])\d[\d,]*(?:\.\d+)?(?:e[+-]?\d+)?(?:ms|[smhd]|[kmgt]i?b)?(?![\w-]|\.\d)`,
    String.raw`(?<![\w-])(?:${STATUS.replace(/\|warn.*\|problem/, "")})(?![\w-])`,
  ].join("|"),
  "gi",
);

/** The alerts in another app's post: one for each set of labels that it lists, or else one. */
export function readPost(
  { id, at, place, edited, green, text: whole }: AppPost,
  resolvedWords: string[],
): AlertEvent[] {
  const lines = whole
    .slice(0, LONGEST_POST)
    .split(/\r?\n/)
    .map((line) => line.slice(0, MOST.lineLength).replace(/[*`]/g, "").trim())
    .filter(Boolean);
  // Further down, such words in the middle of a line are likelier to be from a log.
  const bare = lines.map((line) => line.replace(LEADING_EMOJI, ""));
  const heading =
    bare.find((line, index) => (index === 0 ? GROUP_TITLE.test(line) : line.search(GROUP_TITLE) === 0)) ??
    bare[0];
  if (heading === undefined) return [];

  const [group, groupStatus = "", size = "1"] = GROUP_TITLE.exec(heading) ?? [];
  const says = group
    ? groupStatus.toUpperCase() === "RESOLVED"
      ? "resolved"
      : "firing"
    : resolvedWords.some((phrase) => wholePhrase(phrase).test(heading))
      ? "resolved"
      : readStatus(heading, lines, green);
  const resolved = says === "resolved";
  const title = without(heading.replace(GROUP_TITLE, "").trim().replace(STATUS_PREFIX, ""), resolvedWords);
  const fields = fieldsIn(lines);
  const body = without(lines.join("\n"), resolvedWords).replace(GROUP_TITLE, "");
  const numbered = wordsOf(body.replace(LINK, "")).filter((word) => /\d/.test(word));
  const post: Post = {
    place,
    edited,
    size: group ? Number(size) : undefined,
    allResolved: resolved && group !== undefined,
    says,
    words: wordsOf(body),
    anchors: wordsOf(
      [resolved ? title.replace(AFTERWORD, " ") : title, ...Object.values(fields)].join(" "),
    ).concat(numbered),
  };
  const shared = {
    at,
    post,
    text: clip(whole, TEXT_LENGTH),
    pagerduty: /pagerduty\.com\/incidents\/([A-Z\d]+)/.exec(whole)?.[1],
  };
  const status = resolved ? "resolved" : "firing";

  const listed = labelSetsIn(lines);
  if (listed.length > 0) {
    return listed.map(({ labels, over }, index) => ({
      ...shared,
      id: `${id}:${index}`,
      status: over || says === "better" ? "resolved" : status,
      ...identifiedBy(labels),
    }));
  }
  const name = clip(
    (group ? title.split(" ", 1)[0] : title.replace(/\s*\(?https?:\/\/\S+/g, "")) || "Alert",
    100,
  );
  return [{ ...shared, id, status, name, key: digest(post.words).slice(0, 20), labels: fields }];
}

/** The distinct words of a text that stay the same from one repeat to the next. */
export function wordsOf(text: string): string[] {
  // A link may be all that names the site that is down. Its query and its ids change every time.
  const steady = text.replace(
    LINK,
    (_, host: string, path: string) => `${host} ${path.replace(/[^/]*\d[^/]*/g, "")}`,
  );
  const words = steady
    .replace(VOLATILE, " ")
    .toLowerCase()
    .match(/[\p{L}\d]+(?:[._-]+[\p{L}\d]+|(?<=\d):\d+)*/gu);
  return [...new Set(words)].slice(0, MOST.words).sort();
}

/** Finds a phrase only as whole words, so that `OK` is not found in "broken". */
function wholePhrase(phrase: string): RegExp {
  const edge = String.raw`(?:(?<![\p{L}\d])|(?![\p{L}\d]))`;
  return new RegExp(edge + escapeRegExp(phrase) + edge, "giu");
}

function without(text: string, phrases: string[]): string {
  return phrases.reduce((rest, phrase) => rest.replace(wholePhrase(phrase), ""), text).trim();
}
