const LINES = { cause: /^\*\*[^*\n]*\bcause\b[^*\n]*:\*\* (.+)$/im, fix: /^\*\*Proposed fix:\*\* (.+)$/m };

/** The cause and the fix that a triage report gave, as people read them. Either is left out if there was none. */
export function verdictIn(report = ""): { cause?: string; fix?: string } {
  const read = (line: RegExp): string | undefined => {
    const words = line.exec(report)?.[1];
    return words && !/^(?:none|not (?:clear|known))\b/i.test(words) ? words : undefined;
  };
  return { cause: read(LINES.cause), fix: read(LINES.fix) };
}

export function withoutFix(report: string): string {
  return report
    .split("\n")
    .filter((line) => !LINES.fix.test(line))
    .join("\n");
}
