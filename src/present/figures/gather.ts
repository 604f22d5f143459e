import { isObject } from "../../core/json.ts";
import { dataOf, readDataset, textOf, textsOf, type ToolResult } from "../dataset.ts";
import { bare, type Evidence, inResult, inText } from "./evidence.ts";
import { inputsIn, originsOf } from "./inputs.ts";
import { scan } from "./scan.ts";

/** A calculator proves only its arithmetic, so its result is evidence only if all that went into it is. */
function inCalculation(expression: string, value: number, known: Evidence[]): Evidence[] {
  const operands = inputsIn(expression);
  const origins = operands.map((operand) => originsOf(operand, known));
  const isEcho =
    operands.length === 1 && Number.isInteger(Math.log10(Math.abs(value) / (operands[0]?.size ?? 1)));
  if (origins.length === 0 || isEcho || origins.some(({ length }) => length === 0)) return [];
  const fromTools = origins.flat().filter(({ match }) => match.from === "tool");
  const origin = bare(fromTools.length > 0 ? "tool" : "user");
  const readings = [
    ...[1, 1e3, 1e6, 1e9].map((scale) => ["any", value * scale] as const),
    ...[1, 100].map((scale) => ["percent", value * scale] as const),
  ];
  return readings.map(([kind, size]) => ({
    ...origin,
    kind,
    operands: fromTools,
    match: { ...origin.match, value: size, formula: expression },
  }));
}

function evidenceOf(result: ToolResult, known: Evidence[]): Evidence[] {
  if (result.isError) return [];
  const [data, args] = [dataOf(result), isObject(result.args) ? result.args : {}];
  const [, echoed, answer] = /^([^=≈\n\d]*\d[^=≈\n]*) [=≈] (-?[\d.]+)$/.exec(textOf(result)) ?? [];
  const expression = typeof args.expression === "string" ? args.expression : echoed;
  if (expression !== undefined)
    return inCalculation(
      expression,
      Number(answer ?? (isObject(data) ? (data.value ?? data.result) : scan(textOf(result)).at(-1)?.size)),
      known,
    );

  const given = inputsIn(JSON.stringify(args).replace(/\d{4}-\d\d-\d\d/g, ""));
  const isCalculation = /calculat|convert/i.test(result.tool ?? "");
  const isInvented = isCalculation && given.some((number) => originsOf(number, known).length === 0);
  // What a tool only repeats from its arguments is no more true for it. A calculation still looks its prices up.
  return inResult(result).filter(({ match, line, prose }) =>
    isInvented
      ? line === "price"
      : !(
          (isCalculation || prose || !match.subject) &&
          given.some(({ size }) => size === Math.abs(match.value))
        ),
  );
}

/** Every number that may be quoted. */
export function gatherEvidence(results: readonly ToolResult[], userTexts: readonly string[]): Evidence[] {
  const all = userTexts.flatMap((text) => inText(text, bare("user")));
  for (const [result, each] of results.entries())
    for (const evidence of evidenceOf(each, all)) {
      evidence.match.result = result;
      all.push(evidence);
    }
  return all;
}

/** The names of each company in the results, including those of which they hold only text. */
export function subjectsIn(results: readonly ToolResult[]): string[][] {
  return results.flatMap((result) => {
    const data = dataOf(result);
    const rows = [...(isObject(data) ? [data] : []), ...(readDataset(result)?.rows ?? [])];
    return rows.flatMap((row) =>
      typeof row.ticker === "string" ? [textsOf(row, ["ticker", "company"])] : [],
    );
  });
}
