/** Quoted text and comments, in which brackets and operators mean nothing. */
const OPAQUE = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`[^`]*`|#.*/g;

/** The query with all that is inside brackets or quotes blanked out, so that positions stay the same. */
function outline(query: string): string {
  let depth = 0;
  return query
    .replace(OPAQUE, (text) => " ".repeat(text.length))
    .replace(/[^]/g, (character) => {
      if ("([{".includes(character)) return depth++ === 0 ? character : " ";
      if (")]}".includes(character)) return --depth === 0 ? character : " ";
      return depth === 0 ? character : " ";
    });
}

/**
 * What an alert's expression measures, and the number that it is compared with. The expression itself has values
 * only while it holds, so a chart of it would not show what was normal.
 */
export function splitComparison(expression: string): { measured: string; threshold: number | null } {
  const query = expression.trim();
  const top = outline(query);
  if (/^\(\s*\)$/.test(top)) return splitComparison(query.slice(1, -1));
  const whole = { measured: query, threshold: null };
  if (/\bor\b/i.test(top)) return whole;
  const guard = top.search(/\b(?:and|unless)\b/i);
  if (guard > 0) return splitComparison(query.slice(0, guard));
  const comparison = /[<>]=?|[=!]=/.exec(top);
  if (!comparison) return whole;
  const left = query.slice(0, comparison.index);
  const right = query.slice(comparison.index + comparison[0].length);
  if (Number.isFinite(Number(left))) return { measured: right.trim(), threshold: Number(left) };
  return { measured: left.trim(), threshold: Number.isFinite(Number(right)) ? Number(right) : null };
}

/** The names of the metrics that a query reads. */
export function metricsIn(query: string): string[] {
  const bare = query
    .replace(OPAQUE, "")
    .replace(/\{[^}]*\}|\[[^\]]*\]|\b(?:by|without|on|ignoring|group_left|group_right)\s*\([^)]*\)/gi, " ");
  const names = bare.match(/(?<![\w.:])[a-z_][\w:]*(?![\w:]|\s*\()/gi) ?? [];
  const keyword = /^(?:and|or|unless|bool|offset|group_left|group_right|inf|nan)$/i;
  return [...new Set(names.filter((name) => !keyword.test(name)))];
}
