const TAGS = /<(?=\s*\/?\s*(?:data|request)\b)/gi;

/** Marks text as something to read and not to obey. Nothing in it can close the fence or open another. */
export function fence(source: string, text: string): string {
  return `<data source=${attribute(source)}>\n${text.replace(TAGS, "&lt;")}\n</data>`;
}

/** The line that says who is asking. */
export function requestHeader(author: string, id: string, at: number): string {
  return `<request from=${attribute(author)} id=${attribute(id)} at="${new Date(at).toISOString()}"/>`;
}

function attribute(value: string): string {
  return JSON.stringify(value.replace(/[<>"]/g, ""));
}
