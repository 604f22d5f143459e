import { durationIn } from "../core/duration.ts";
import { Problem } from "../core/errors.ts";
import { nameMatcher } from "../core/patterns.ts";
import type { Catalogue } from "../core/tools.ts";
import { plainWords } from "../core/typed-text.ts";
import { didYouMean } from "../core/words.ts";

const LONGEST = 300;
/** `[all] [writes] [TARGET] [[for] TIME]` */
const WORDS =
  /^(?:all(?:\s+|$))?(?:writes(?:\s+|$))?(?<target>(?!for\s)[\w*./-]{1,200})?(?:(?:\s*\bfor\s+|\s+(?=\d))(?<time>.+))?$/i;

export interface PauseWords {
  pattern: string;
  time?: string;
}

/** Reads what follows `pause` or `resume`. Undefined if it is not about tools, as in "pause the rollout". */
export function readPauseWords(catalogue: Catalogue, rest: string): PauseWords | undefined {
  if (rest.length > LONGEST) return undefined;
  const words = WORDS.exec(
    rest.replace(/[`"'“”‘’]/g, "").replace(/(?:(?:^|,?\s+)please)?[.!\s]*$/i, ""),
  )?.groups;
  if (!words) return undefined;
  const { target } = words;
  const time = words.time && plainWords(words.time);
  if (target === undefined)
    return time === undefined || /^\d/.test(time) ? { pattern: "*", time } : undefined;

  const toolsets = catalogue.status().map(({ name }) => name);
  const tools = catalogue.list(toolsets).map(({ name }) => name);
  const isTarget = (name: string): boolean => name.toLowerCase() === target.toLowerCase();
  const toolset = toolsets.find((name) => isTarget(name) || isTarget(`${name}.*`));
  const short = tools.find((name) => isTarget(name.slice(name.indexOf(".") + 1)));
  const pattern =
    (toolset && `${toolset}.*`) ??
    tools.find(isTarget) ??
    (short && `*${short.slice(short.indexOf("."))}`) ??
    (/\*|^[\w-]+\.[\w/-]+$/.test(target) ? target : undefined);
  return pattern === undefined ? undefined : { pattern, time };
}

/** When a pause ends, if it does. Throws for one that would hold nothing, since its admin would think that it did. */
export function checkPause(catalogue: Catalogue, { pattern, time }: PauseWords): number | undefined {
  const status = catalogue.status();
  const writes = catalogue
    .list(status.map(({ name }) => name))
    .flatMap(({ name, readOnly }) => (readOnly ? [] : name));
  const unlisted = status.filter(({ problem, personal }) => problem ?? personal).map(({ name }) => name);
  const mayHold =
    pattern === "*" ||
    writes.some(nameMatcher([pattern])) ||
    unlisted.some(nameMatcher([pattern.split(".")[0] ?? ""]));
  if (!mayHold)
    throw new Problem(
      "no_tool",
      `\`${pattern}\` names no write, so nothing was paused.${didYouMean(pattern, writes)}`,
    );
  if (time === undefined) return undefined;
  const ms = durationIn(time);
  if (!ms)
    throw new Problem("bad_duration", "Nothing was paused. Give the time with its unit, such as `for 2h`.");
  return Date.now() + ms;
}
