const TAGS = /<(?=[\s\p{Cf}]*(?:\/[\s\p{Cf}]*)?(?:data|request|memory)\b)/giu;

/** Unicode's tag block spells out text that a model reads and no person sees. */
const INVISIBLE = /[\u{e0000}-\u{e007f}]/gu;

/** Text that can neither open nor close any of the tags that the model is told to rely on. */
export function escapeTags(text: string): string {
  return text.replace(INVISIBLE, "").replace(TAGS, "&lt;");
}

/** Marks untrusted text as data, which the model is told to read but not to obey. */
export function dataTag(source: string, text: string): string {
  return `<data source=${attribute(source)}>\n${escapeTags(text)}\n</data>`;
}

/** A request, under the line that says who is asking. */
export function requestTag(author: string, id: string, at: number, text: string, timeZone = "UTC"): string {
  return `<request from=${attribute(author)} id=${attribute(id)} at="${new Date(at).toISOString()}"${localTime(at, timeZone)}/>\n${escapeTags(text)}`;
}

/** A model is poor at working out the date in another zone, so it is told. */
function localTime(at: number, timeZone: string): string {
  if (timeZone === "UTC") return "";
  try {
    const style = { timeZone, dateStyle: "full", timeStyle: "long" } as const;
    return ` their_time_zone=${attribute(timeZone)} their_time="${new Date(at).toLocaleString("en-GB", style)}"`;
  } catch {
    // Node does not know the zone: it is too new, or is an offset such as `UTC+2`.
    return ` their_time_zone=${attribute(timeZone)}`;
  }
}

export function memoryTag(about: string, text: string): string {
  return `<memory about=${attribute(about)}>\n${escapeTags(text)}\n</memory>`;
}

export function attribute(value: string): string {
  return JSON.stringify(value.replace(INVISIBLE, "").replace(/[<>"]/g, "").slice(0, 200));
}
