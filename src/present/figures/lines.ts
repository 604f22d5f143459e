import type { Claim } from "./claims.ts";
import { FORMULAS } from "./formulas.ts";
import { isFlow, isKnownLine, isRate, relatedTo } from "./glossary.ts";
import { contains } from "./layout.ts";
import type { Mention } from "./names.ts";
import type { Place } from "./place.ts";
import type { Written } from "./scan.ts";
import { isMultiple } from "./wording.ts";

export const PRICES = { high: /high|peak/i, low: /low|bottom/i, open: /open/i };
const PROFITS = /income|profit|eps|ebitda|margin|return/;
const GREW = /(?:@|\b(?:it|they|company|business|but)) (?:\w+ )?(?:gr[eo]w|shr[aiu]nk)/i;

export const isPerShare = (line = ""): boolean => /eps|price|share(?!_c|holder)/.test(line);

/** The lines that are named for a figure. A loose name, such as "margin" or "earned", takes after the one before it. */
export function linesNamed(place: Place, figure: Written): string[] {
  const { phrase } = place;
  // A margin or a price that was named for another figure says nothing of an amount in millions.
  const isUnfit = (id: string): boolean =>
    figure.kind === "money" && (isRate(id) || (figure.size > 1e5 && isPerShare(id)));
  const fits = (each: Mention): boolean => contains(phrase, each) || !each.ids.every(isUnfit);
  const { ids = [], members = [] } = place.find("line", fits) ?? {};
  const isHint = members[0]?.isHint;
  if (members.length !== 1 || (ids.length === 1 && !isHint))
    return ids.map((id) => id.replace(/^growth$/, "revenue"));

  const last = place.find(
    "line",
    (each) => fits(each) && each.start < phrase.end && !each.isHint && String(each.ids) !== String(ids),
  );
  const [before, isNear] = [last?.ids ?? [], last?.reach !== "context"];
  const amounts = before.filter((line) => !isRate(line));
  if (ids.includes("growth")) return amounts.some(isFlow) && isNear ? amounts : ["revenue", ...amounts];
  // The row "Net" under the heading "Margin".
  if (ids.includes("net_margin") && before.includes("net_margin") && place.headings) return ["net_margin"];
  if (isHint && ids.includes("net_income")) {
    const kept = isNear || !last?.isSpent ? before.filter((line) => PROFITS.test(line)) : [];
    return kept.some(isPerShare) && !figure.scaled ? kept : [...ids, ...kept];
  }
  const narrowed = ids.filter(
    (id) => isKnownLine(id) && [...before, ...before.flatMap(relatedTo)].includes(id),
  );
  const isOnlyTopic = !last?.isSpent && before.length === 1;
  const pointsBack = /\b(?:the|that|this) ¶/i.test(phrase.shape);
  if (narrowed.length > 0 && (isNear || isHint || isOnlyTopic || pointsBack)) return narrowed;
  // "Equity per share" is an amount divided by the shares.
  if (!isHint) return ids.includes("price") && last?.reach === "phrase" ? before : ids;
  return isNear || !last?.isSpent || !ids.some(isKnownLine) ? [...ids, ...before] : ids;
}

/** These go without saying: "Services brought in $5B", "Pear grew 5%", "PEAR is at $130", "47% of revenue". */
function linesImplied({ lines, figure, place, segments, wholes }: Claim): string[] {
  if (place.names("line"))
    return lines.includes("gain") && place.find("line")?.members[0]?.isHint ? ["price"] : [];
  const isAfresh =
    place.find("line")?.reach === "context" || /sales|revenue|income|fees/i.test(String(segments));
  const implied = {
    revenue:
      lines.length === 0 || GREW.test(place.phrase.shape) || (place.phrase.shape.includes("§") && isAfresh),
    net_income: figure.kind === "money" && (lines.length === 0 || /out-?earn/.test(place.words)),
    price: lines.length === 0 || (figure.kind === "money" && !figure.scaled),
  };
  const parts = lines.length === 0 || segments.some(Boolean) || wholes.length > 1 ? wholes : [];
  return [...Object.entries(implied).flatMap(([line, applies]) => (applies ? line : [])), ...parts];
}

/** The lines that a figure's names stand for: "kept 24% as profit" is a margin, and "27x earnings" a ratio. */
export function linesMeant(claim: Claim): string[] {
  const { figure, form, wholes, segments, phrase, place } = claim;
  // "Profit covers interest 9 times" names both sides of a multiple.
  const sides = isMultiple(figure) && /cover/.test(place.words) ? place.ids("line") : [];
  const lines = [...claim.lines, ...linesImplied(claim), ...sides];
  const isOfGrowth =
    wholes.length === 0 &&
    /growth$/i.test(place.find("line")?.members.map(place.outline.wordsIn).join() ?? "");
  const isRatio =
    isMultiple(figure) ||
    (figure.kind === "percent" && ((form !== "change" && !isOfGrowth) || figure.isPoints));
  for (const [rate, top, operator, bottom] of FORMULAS) {
    const isAsked = wholes.length > 0 ? wholes.includes(bottom) : /_margin|tax_rate|to_earnings/.test(rate);
    if (isRatio && isAsked && operator === "/" && lines.includes(top)) lines.push(rate);
  }
  for (const [price, name] of Object.entries(PRICES))
    if (lines.includes("price") && (phrase.isRange || name.test(place.ownWords))) lines.push(price);
  // Apple prints its gross profit as "gross margin".
  if (figure.kind !== "percent" && String(claim.lines) === "gross_margin") lines.push("gross_profit");
  // "Net of cash, debt is $5B".
  if (lines.includes("debt") && /^\W*net of cash,/i.test(place.outline.wordsIn(place.passage)))
    lines.push("net_debt");
  if (lines.includes("net_cash")) lines.push("net_debt");
  if (form !== "level" && lines.includes("cash")) lines.push("change_in_cash");
  if (isMultiple(figure) && lines.includes("diluted_eps")) lines.push("price_to_earnings");
  if (segments.some(Boolean) && lines.includes("segment_profit")) lines.push("operating_income");
  return lines;
}
