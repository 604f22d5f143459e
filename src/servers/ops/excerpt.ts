/** The start of another program's output, on one line. */
export function excerpt(text: string, length = 300): string {
  const line = text
    .slice(0, length * 10)
    .replace(/\s+/g, " ")
    .trim();
  return line.length > length ? `${line.slice(0, length)}…` : line;
}
