/** The code of an error that we make up, and no server sends. */
export const TOO_LARGE = -39_002;

const MB = 1024 * 1024;
export const LARGEST_MESSAGE = 32 * MB;
const EDGE = 1000;

/** Gathers one message. Of one that is too large it keeps only the two ends, which hold its id. */
export class MessageBuffer {
  bytes = 0;
  /** All of it, unless it is too large. */
  text = "";

  get tooLarge(): boolean {
    return this.bytes > LARGEST_MESSAGE;
  }

  add(piece: string): void {
    this.bytes += Buffer.byteLength(piece);
    this.text += piece;
    if (this.tooLarge) this.text = this.text.slice(0, EDGE) + this.text.slice(EDGE).slice(-EDGE);
  }
}

const VERSION = String.raw`(?:"jsonrpc":"2\.0",)?`;
const ID_FIRST = new RegExp(String.raw`^\{${VERSION}"id":(\d+|"\d+"),${VERSION}"(?:result|error)":`);
const ID_LAST = new RegExp(
  String.raw`^\{${VERSION}"(?:result|error)":.*,"id":(\d+|"\d+")(?:,"jsonrpc":"2\.0")?\}$`,
);

/** The id of a reply, read from its two ends. Undefined if the message is not a reply. */
export function replyIdIn(ends: string): unknown {
  const json = ends.replace(/\s/g, "");
  const id = (ID_FIRST.exec(json) ?? ID_LAST.exec(json))?.[1];
  return id && JSON.parse(id);
}

export function tooLargeMessage(bytes?: number): string {
  const size = bytes ? `${Math.ceil((bytes / MB) * 10) / 10} MB, which is over` : "over";
  return `Its result is ${size} the limit of ${LARGEST_MESSAGE / MB} MB, and was not read.`;
}

/** The error that stands in for a reply that is too large, so that only its own request fails. */
export function tooLargeReply(id: unknown, bytes?: number): string {
  return JSON.stringify({ jsonrpc: "2.0", id, error: { code: TOO_LARGE, message: tooLargeMessage(bytes) } });
}
