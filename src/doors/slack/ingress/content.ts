import { digest } from "../../../core/ids.ts";
import type { Request } from "../../../core/request.ts";
import type { Revision } from "../../../engine/index.ts";
import { readMessage, type SlackMessage } from "../text/read-message.ts";

export type Content = Pick<Request, "text" | "quoted" | "attached">;

export const mentionOf = (botUser: string): string => `<@${botUser}(?:\\|[^>]*)?>`;

/** What a person's message gives a request. `text` is only what they typed, without the mention at its start or end. */
export function contentOf(message: SlackMessage, id: string, botUser: string): Content {
  const { typed, quoted, files } = readMessage(message);
  // Bold or italics may be around the mention alone, or around the whole message.
  const text = typed
    .replace(new RegExp(`([*_]{1,2})(@${botUser})[:,]?[*_]{1,2}(?=\\s|$)`), "$2")
    .replace(new RegExp(`^\\s*([*_]{0,2})@${botUser}\\b(?:[:,]|[ \u00a0]*[-–—](?=\\s))?\\s*`), "$1")
    .trimEnd()
    .replace(new RegExp(` ?@${botUser}([*_]{0,2})$`), "$1")
    .trim();
  return {
    text,
    quoted: quoted
      ? [{ id: `${id}:attached`, author: "an attachment", trusted: false, text: quoted }]
      : undefined,
    attached: files.length > 0 ? files : undefined,
  };
}

/** What differs between two versions of a message, if anything does. A reply under it also comes as a change. */
export function changeBetween(
  before: Content,
  after: Content,
): Pick<Revision, "text" | "quoted" | "attached"> | undefined {
  const text = after.text === before.text ? undefined : after.text;
  const quoted = digest(after.quoted ?? []) === digest(before.quoted ?? []) ? undefined : after.quoted;
  const attached =
    (after.attached?.length ?? 0) > (before.attached?.length ?? 0) ? after.attached : undefined;
  return text !== undefined || quoted || attached ? { text, quoted, attached } : undefined;
}
