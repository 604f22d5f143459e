/**
 * What a post says about its alert.
 * - `firing`, `resolved`: it says so outright.
 * - `better`: it looks like a recovery, such as a green bar. That ends an open alert that it clearly matches.
 * - `unclear`: it mentions a recovery somewhere. That ends nothing, but the next firing is looked at again.
 * - `unsaid`: none of these.
 */
export type Status = "firing" | "resolved" | "better" | "unclear" | "unsaid";

const pattern = (...sources: string[]): RegExp => new RegExp(sources.join("|"), "iu");

const OVER = "(?:auto(?:matically)?[- ]?)?(?:resolved|recovered|cleared|closed|ok|okay|normal|deactivated)";
const BACK = "back (?:to normal|up|online)|returned to normal|(?:up|healthy|normal|online) again";
const FIRING = "firing|(?:re-?)?(?:triggered|opened)|alerting|alarm|critical|problem|fired|activated";
const TAGS = String.raw`(?:\[[^\]]*\]\s*)*`;

export const LEADING_EMOJI = /^(?::[\w+-]+:|\p{Extended_Pictographic}|\ufe0f|[\s_~>])+/u;

const RESOLVED_TITLE = pattern(
  // Resolved: X, [P1] Recovered - X, Resolved in 5m: X, Resolved by Bob
  String.raw`^${TAGS}(?:${OVER}|fixed|${BACK})(?:\s*(?:[:|#!]|[-–—] |\.?$)| (?:in \d|after \d|at \d))`,
  String.raw`^${TAGS}(?:resolved|closed|cleared) (?:by|alert|alarm|incident|issue)\b`,
  // [OK] X, X (resolved), [Recovered on {host:a}] X, [api] [✅ Up] X
  String.raw`(?<![\w])[[(](?::\w+:|[^\w\])])*(?:${OVER}|recovery|up)(?: on [^\])]*)?[\])]`,
  // X - Resolved, X | OK | Y
  String.raw`(?: [-–—]|\|) ${OVER}\s*(?:\||\.?$)|: (?:resolved|recovered|ok)\.?$`,
  String.raw`\b(?:has|have)(?: now)?(?: been)? (?:resolved|recovered|cleared)(?:\s*[.:!(]|$| (?:after|at|by|in|on)\b)`,
  String.raw`\b(?:is|are|was)(?: now)? (?:resolved|recovered|ok)(?:\s*[.:!(]|$| (?:after|at|by|again|now)\b)`,
  String.raw`\b(?:is|are)(?: now)? (?:${BACK})\b(?! to\b)|\b(?:back|returned) to normal\b`,
  String.raw`\b(?:alert|alarm|incident|issue|problem|monitor)(?: #?[\w.-]*\d[\w.-]*)?(?: is| was| has been)? (?:auto[- ]?)?(?:resolved|recovered|closed|cleared)\b`,
  String.raw`\b(?:alert|alarm|incident)(?: #?[\w.-]*\d[\w.-]*)?(?: has)? (?:stopped|ended)(?: firing)?(?:\s*[.:!(]|$| after\b)`,
  String.raw`\bmarked .{1,200} as resolved\b|\b(?:resolved|closed) (?:the |this )?(?:alert|incident)\b|\bno longer (?:${FIRING})\b`,
);

/** In capitals these are states, and not part of a sentence. */
const SHOUTED =
  /^(?:\[[^\]]*\]\s*)*(?:RESOLVED|RECOVERED|RECOVERY|CLEARED|CLEAR|OK|UP)\b|\bis (?:now )?(?:UP|OK)\b/;

const FIRING_TITLE = pattern(
  String.raw`^${TAGS}(?:${FIRING})\s*(?:[:#]|[-–—] |\.?$)(?!\s*\d+[:/-]\d)`,
  String.raw`^${TAGS}\[(?:${FIRING})[^\]]*\]|^(?:re-?(?:triggered|opened)|regression)\b|\b(?:firing|down|failing) again\b`,
);
const FIRING_LINE =
  /^(?:\[?(?:firing|(?:re-?)?triggered)\s*[\]:](?!\s*\d)|:(?:red_circle|x|fire):|🔴|❌|🔥)/iu;

/** The value may be on the next line. `Previous state` and `Old state` do not match. */
const field = (values: string): RegExp =>
  new RegExp(
    String.raw`(?:^|[|,{•·]\s*|^-\s*)"?(?:(?:current|new|alarm|alert|incident|issue|event|problem|monitor|notification)[ _]?){0,2}(?:state|status|condition|(?<=notification )type)(?: ?value)?"?[ \t]*(?:[:=|]\s*|\n)(?::\w+:|[^\w\n])*(?:${values})\b(?! *(?:->|→|=>))`,
    "imu",
  );

const change = (values: string): RegExp =>
  pattern(
    String.raw`\b(?:(?:state|status) (?:has )?changed?|changed (?:its )?(?:state|status)|transition(?:ed)?):?(?: from \S+)? to:? \W?(?:${values})\b`,
    String.raw`\b(?:entered|is now in)(?: the)? \W?(?:${values})\W? state\b`,
    String.raw`\b(?:${FIRING}|warning|ok|insufficient_data|down) ?(?:->|→|=>) ?(?:${values})\b`,
  );

const OVER_STATE = `${OVER}|recovery|up`;
const FIRING_STATE = `${FIRING}|down|open`;
const SAYS = {
  over: { field: field(OVER_STATE), change: change(OVER_STATE) },
  firing: { field: field(FIRING_STATE), change: change(FIRING_STATE) },
};

const GREEN_CIRCLE = /^(?::large_green_circle:|🟢)/u;
const TICK = /^(?::(?:white_check_mark|heavy_check_mark|green_heart|green_circle):|✅|✔|💚)/u;
const BETTER_TITLE =
  /\b(?:resolved|recovered|cleared|restored|is (?:now )?(?:up|healthy|passing))\W*$|^recovery:|\bsucceeded\b/i;
const MENTION = pattern(
  String.raw`\b(?:resolved|recover(?:ed|y)|cleared|restored|succe(?:ss(?:ful)?|eded)|pass(?:ed|ing)|fixed|ended|ok|normal|healthy|no longer|all clear|is up|${BACK})\b`,
);

/** "Not resolved", "partially recovered" and "recovery failed" are no recoveries. */
const DENIED =
  /(?:\b(?:not|never|cannot|partially|partly|until|unless|if|when|once)|n['’]t)(?: (?:yet|be|been|fully|it|is|this))* (?:resolved|recovered|cleared|closed|succeeded|passed|ok|healthy|back)\b|\brecovery\W+(?:failed|failing|stalled|stuck)/gi;

/** Someone has taken the alert, which apps also mark with a tick or with green. */
export const TAKEN =
  /\b(?:ack(?:ed|nowledged)?|(?:re)?assigned|escalated|snoozed|silenced|muted|note added)\b/i;

export function readStatus(title: string, lines: string[], green: boolean): Status {
  const [heading, text] = [title.replace(DENIED, "~"), lines.join("\n").replace(DENIED, "~")];
  const isMixed = /\b(?:but|still)\b/i.test(heading);
  const titleFires = FIRING_TITLE.test(heading) || SAYS.firing.change.test(heading);
  if (!titleFires && !isMixed && (RESOLVED_TITLE.test(heading) || SHOUTED.test(heading))) return "resolved";

  const isTaken = TAKEN.test(text);
  const has = (mark: RegExp): boolean => lines.some((line) => mark.test(line));
  const fires =
    titleFires || has(FIRING_LINE) || SAYS.firing.field.test(text) || SAYS.firing.change.test(text);
  const isOver = SAYS.over.field.test(text) || SAYS.over.change.test(text) || (has(GREEN_CIRCLE) && !isTaken);
  if (isOver) return fires ? "unclear" : "resolved";
  if (green && !isTaken && !isMixed) return "better";
  if (fires) return "firing";
  const looksBetter =
    BETTER_TITLE.test(heading) ||
    (!isTaken && TICK.test(lines[0] ?? "")) ||
    lines.some((line) =>
      /^(?:resolved|recovered)(?:\W*$| (?:by|at|after|in)\b)/i.test(line.replace(LEADING_EMOJI, "")),
    );
  if (looksBetter && !isMixed) return "better";
  return MENTION.test(text) ? "unclear" : "unsaid";
}
