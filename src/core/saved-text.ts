/** A UTF-8 file, without what saving or copying does to its layout: other line ends, and no-break spaces around its punctuation. */
export function savedText(bytes: Uint8Array): string {
  return new TextDecoder("utf-8", { fatal: true })
    .decode(bytes)
    .replace(/\r\n?/g, "\n")
    .replace(/(?<=^|[:,=-])[ \u00a0]+/gm, (spaces) => " ".repeat(spaces.length));
}

/** Editors and chat apps curl the quotes around a value, after which no parser takes them for quotes. */
export function withoutCurledQuotes(value: string): string {
  return value.replace(/^[“„]([^“”]*)[”“]$|^‘([^‘]*)’$/, "$1$2");
}
