import type { Trigger } from "./watch.ts";

const LONGEST = 400;
const USUAL_TIME = { hour: 8, minute: 0 };

const POLITE = String.raw`(?:(?:please|can you|could you),? )*`;
const ASKING = new RegExp(
  String.raw`^${POLITE}(?:(?:tell|notify|alert|ping|warn|message) me|let me know) (?:when|whenever|if) (.+)$`,
  "i",
);
const ASKING_FOR_DIGEST = new RegExp(
  String.raw`^${POLITE}(?:send|give) me (an? (?:morning|daily) digest .+)$`,
  "i",
);

const DIGEST = /^(?:an? )?(?:morning |daily )?digest (?:(?:of|for|on) )?(.+)$/i;
const EACH_DAY = / (?:every|each) (?:weekday morning|morning|weekday|day)\b/i;
const TIME = /(?:^| )at (\d{1,2})(?:[:.](\d\d))? ?(?:([ap])\.?m\.?)?(?= |$)/i;

const DIRECTIONS = {
  falls: "falls|drops|declines|loses|(?:is |goes )?down",
  rises: "rises|gains|climbs|jumps|(?:is |goes )?up",
  moves: "moves",
} as const;
const VERB = new RegExp(`(?<= )(?:files|filings|${Object.values(DIRECTIONS).join("|")})(?=[ ,]|$)`, "i");
const MOVE = new RegExp(
  String.raw`^(?:(${DIRECTIONS.falls})|(${DIRECTIONS.rises})|moves) (?:by )?(?:more than |over |at least )?` +
    String.raw`(\d+(?:\.\d+)?) ?(?:%|per ?cent)(?: or more)?(?: (?:in|within|on) (?:a|one|a single|the) day)?`,
  "i",
);
/** Such as 10-Q, 8k, 10-K/A, S-1, DEF 14A and Form 4. */
const FORM = String.raw`(?:form \d{1,3}|(?:form )?(?:\d{1,2}-?[kqf]|13f-hr|[sf]-\d{1,2}|def 14a)(?:/a)?)(?![\w/-])`;
const ARTICLES = "(?:(?:an?|its|their|any|the|new|next) )*";
const FILING = new RegExp(
  `^(?:files|filings)(?: (${ARTICLES}${FORM}(?:(?:,? or|,? and|,) ${ARTICLES}${FORM})*)| anything)?(?: with the SEC)?`,
  "i",
);
const JOINER = /^(?:,? or|,? and|,) (?:(?:when|if) )?/i;

function tidy(text: string): string {
  return text
    .normalize("NFKC")
    .replace(/[‐-―]/g, "-")
    .replace(/[`"“”*]/g, "")
    .replace(/\s+/g, " ")
    .trim()
    .replace(/(?:,? please)?[.!?]*$/i, "");
}

/** Names that are joined by commas or words. Symbols in capitals need only spaces. */
function namesIn(text: string): string[] {
  const names = text
    .replace(/(?:['’]s)? (?:stock|shares|(?:stock |share )?price)$/i, "")
    .split(/,? (?:and|or) |,(?! ?(?:inc|ltd|corp|plc)\b)/i)
    .map((name) => name.trim())
    .flatMap((name) => (/^[$A-Z.-]{1,6}(?: [$A-Z.-]{1,6})+$/.test(name) ? name.split(" ") : [name]));
  return names.every((name) => /^[\p{L}\p{N}$][\p{L}\p{N} $&.,'’/-]{0,59}$/u.test(name)) ? names : [];
}

function parseDigest(text: string): Trigger[] | undefined {
  const [, hours, minutes = "0", half] = TIME.exec(text) ?? [];
  const rest = text.replace(EACH_DAY, "").replace(TIME, "").trim();
  const tickers = namesIn(rest.replace(/^(?:of|for|on) /i, ""));
  const hour = half ? (Number(hours) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hours);
  const time = hours ? { hour, minute: Number(minutes) } : USUAL_TIME;
  const isReal = time.hour < 24 && time.minute < 60 && !(half && Number(hours) > 12);
  return tickers.length > 0 && isReal ? [{ kind: "digest", tickers, ...time }] : undefined;
}

/** The event at the start of `text`, and how much of the text it took. */
function readEvent(text: string): { length: number; trigger: (ticker: string) => Trigger } | undefined {
  const filing = FILING.exec(text);
  if (filing) {
    const forms = filing[1]?.match(new RegExp(FORM, "gi"))?.map((form) =>
      form
        .toUpperCase()
        .replace("FORM ", "")
        .replace(/^(\d+)([KQ]|F(?!-))/, "$1-$2"),
    );
    return { length: filing[0].length, trigger: (ticker) => ({ kind: "filing", ticker, forms }) };
  }
  const [whole, falls, rises, size] = MOVE.exec(text) ?? [];
  const percent = Number(size);
  if (!whole || percent === 0 || percent === Infinity) return undefined;
  const direction = falls ? "falls" : rises ? "rises" : "moves";
  return { length: whole.length, trigger: (ticker) => ({ kind: "move", ticker, percent, direction }) };
}

/** Reads "A files a 10-Q, or falls 5%, or B rises 3%". An event with no name of its own is about the last. */
function parseEvents(text: string, earlier: string[] = []): Trigger[] | undefined {
  const start = ` ${text}`.search(VERB) - 1;
  if (start < 0) return undefined;
  const subject = text.slice(0, start).trim();
  const tickers = /^(?:it|they|its (?:stock|price))?$/i.test(subject) ? earlier : namesIn(subject);
  const event = readEvent(text.slice(start));
  if (!event || tickers.length === 0) return undefined;
  const rest = text.slice(start + event.length);
  const more = rest === "" ? [] : JOINER.test(rest) && parseEvents(rest.replace(JOINER, ""), tickers);
  return more ? [...tickers.map(event.trigger), ...more] : undefined;
}

/** The words after `watch`. Undefined unless all of them are understood: a watch for half of the request would mislead. */
export function parseTriggers(typed: string): Trigger[] | undefined {
  if (typed.length > LONGEST) return undefined;
  const text = tidy(typed);
  const digest = DIGEST.exec(text)?.[1];
  return digest ? parseDigest(digest) : parseEvents(text);
}

/** The same from a whole sentence, such as "tell me when NVDA files a 10-Q". */
export function triggersInSentence(sentence: string): Trigger[] | undefined {
  const text = sentence.length > LONGEST ? "" : tidy(sentence);
  const trigger = (ASKING.exec(text) ?? ASKING_FOR_DIGEST.exec(text))?.[1];
  return trigger ? parseTriggers(trigger) : undefined;
}
