import { digest } from "../../core/ids.ts";
import type { AppPost } from "../../core/outlet.ts";
import { clip } from "../../core/words.ts";
import {
  identifiedBy,
  PLACE_LABELS,
  TEXT_LENGTH,
  type Labels,
  type Post,
  type AlertEvent,
} from "./alert-event.ts";

const LINK = /\bhttps?:\/\/([^\s/?#)]+)([^\s?#)]*)\S*/g;

const MOST = { characters: 40_000, lineLength: 1000, words: 300 };

const GROUP_TITLE = /\[(FIRING|RESOLVED)(?::(\d+))?[^\]]*\]/i;
const STATUS =
  "firing|(?:re-?)?triggered|alerting|alarm|warn(?:ing)?|critical|problem|resolved|recovered|ok|closed";
const STATUS_PREFIX = new RegExp(String.raw`^(?:\[(?:${STATUS})[^\]]*\]:?|(?:${STATUS})\s*(?::|- ))\s*`, "i");
const RESOLVED_TITLE = /^\[?(?:resolved|recovered|ok|closed)\s*(?:[\]:]|- )/i;
const RESOLVED_LINE =
  /^(?:(?:alarm )?(?:state|status):\s*(?:resolved|recovered|ok|closed)\b|:large_green_circle:|🟢)/i;
const FIRING_LINE =
  /^(?:(?:alarm )?(?:state|status):\s*(?:firing|triggered|alerting|alarm|critical)\b|\[?(?:firing|(?:re-?)?triggered)\s*[\]:](?!\s*\d)|:red_circle:|🔴)/i;
const LEADING_EMOJI = /^(?::[\w+-]+:|\p{Extended_Pictographic}|\ufe0f|\s)+/u;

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
  { id, at, place, edited, text: whole }: AppPost,
  resolvedWords: string[],
): AlertEvent[] {
  const lines = whole
    .slice(0, MOST.characters)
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
  const resolved = group
    ? groupStatus.toUpperCase() === "RESOLVED"
    : RESOLVED_TITLE.test(heading) ||
      resolvedWords.some((phrase) => wholePhrase(phrase).test(heading)) ||
      (lines.some((line) => RESOLVED_LINE.test(line)) && !lines.some((line) => FIRING_LINE.test(line)));
  const title = without(heading.replace(GROUP_TITLE, "").trim().replace(STATUS_PREFIX, ""), resolvedWords);
  const fields = placesIn(lines);
  const body = without(lines.join("\n"), resolvedWords).replace(GROUP_TITLE, "");
  const numbered = wordsOf(body.replace(LINK, "")).filter((word) => /\d/.test(word));
  const post: Post = {
    place,
    edited,
    size: group ? Number(size) : undefined,
    allResolved: resolved && group !== undefined,
    words: wordsOf(body),
    anchors: wordsOf([title, ...Object.values(fields)].join(" ")).concat(numbered),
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
      status: over ? "resolved" : status,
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
  const literal = phrase.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  const edge = String.raw`(?:(?<![\p{L}\d])|(?![\p{L}\d]))`;
  return new RegExp(edge + literal + edge, "giu");
}

function without(text: string, phrases: string[]): string {
  return phrases.reduce((rest, phrase) => rest.replace(wholePhrase(phrase), ""), text).trim();
}

/** Reads `• name: value` from Alertmanager's usual template, and `- name = value` from Grafana's. */
function labelSetsIn(lines: string[]): { labels: Labels; over: boolean }[] {
  const sets: { labels: Labels; over: boolean }[] = [];
  let [over, inAnnotations] = [false, false];
  for (const line of lines) {
    const [, name, value = ""] = /^[•-]\s*([a-z_]\w*)\s*[:=]\s*(.*)$/i.exec(line) ?? [];
    if (name === undefined) {
      if (/^(?:firing|resolved)$/i.test(line)) over = /resolved/i.test(line);
      inAnnotations = /^annotations:?$/i.test(line);
    } else if (!inAnnotations) {
      const last = sets.at(-1);
      if (last && !Object.hasOwn(last.labels, name)) last.labels[name] = value;
      else sets.push({ labels: { [name]: value }, over });
    }
  }
  return sets.filter(({ labels }) => labels.alertname);
}

/** Fields and tags that say where it is, such as `Host: web-1` or `env:staging`. */
function placesIn(lines: string[]): Labels {
  const names = [...PLACE_LABELS, "environment", "env", "namespace"].join("|");
  const found = lines
    .join("\n")
    .matchAll(new RegExp(String.raw`\b(${names}) ?[:=] ?(\w[\w./:-]*\w|\w)`, "gi"));
  return Object.fromEntries([...found].map(([, name = "", value = ""]) => [name.toLowerCase(), value]));
}
