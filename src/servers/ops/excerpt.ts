export const shorten = (text: string, length: number): string =>
  text.length > length ? `${text.slice(0, length)}…` : text;

/** The start of another program's output, on one line. */
export function excerpt(text: string, length = 300): string {
  const start = text.slice(0, length * 10);
  return shorten(start.replace(/\s+/g, " ").trim(), length);
}
