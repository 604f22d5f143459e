import { stripVTControlCharacters } from "node:util";
import { textOf } from "../block-kit/text-of.ts";
import type { Directory } from "../workspace/directory.ts";
import type { Message } from "../workspace/message.ts";
import type { View } from "../workspace/views.ts";

/** Control characters from a model or tool could move the cursor or reorder what an approver reads. */
export const printable = (text: string): string =>
  stripVTControlCharacters(text).replace(/(?![\n\t])[\p{Cc}\p{Bidi_Control}]/gu, "");

/** Every line of a body is indented, so that it cannot be mistaken for a heading or the prompt. */
const entry = (heading: string, lines: string[]): string =>
  [heading, ...lines.map((line) => `  ${line}`)].join("\n");

/** Formats messages and views as text for a terminal. */
export class Transcript {
  readonly #directory: Directory;
  readonly #printed = new Map<string, string[]>();

  constructor(directory: Directory) {
    this.#directory = directory;
  }

  /** A new message in full, or the lines of a known one that have changed. */
  message(message: Message, reader: string): string | undefined {
    const lines = this.#lines(textOf(message));
    const before = this.#printed.get(message.ts);
    this.#printed.set(message.ts, lines);
    const fresh = lines.filter((line) => !before?.includes(line));
    if (fresh.length === 0) return undefined;
    const notes = [this.#place(message, reader), before && "edited"].filter(Boolean).join(", ");
    const author = message.username ?? this.#name(message.user ?? "");
    return entry(notes ? `${author} (${notes}):` : `${author}:`, fresh);
  }

  view(view: View, user: string): string {
    const lines = view.blocks.flatMap((block) => {
      const text = this.#lines(textOf({ blocks: [block] }));
      return block.type === "input" ? [...text, `  /set ${block.block_id} VALUE`] : text;
    });
    if (view.type === "home") return entry(`App Home of ${this.#name(user)}:`, lines);
    const next = view.submit ? `/submit to ${view.submit.text}, or /close` : "/close";
    return entry(`${view.title.text} (a form for ${this.#name(user)}):`, [...lines, next]);
  }

  #place({ channel, visibleTo }: Message, reader: string): string | undefined {
    if (visibleTo) return `only visible to ${this.#name(visibleTo)}`;
    if (channel === this.#directory.dm(reader)) return undefined;
    const place = this.#directory.channels.get(channel);
    const [owner = ""] = place?.members ?? [];
    return place?.type === "im" ? `to ${this.#name(owner)}` : `in #${place?.name}`;
  }

  #name(id: string): string {
    const { people, groups, channels } = this.#directory;
    return people.get(id)?.name ?? groups.get(id)?.handle ?? channels.get(id)?.name ?? id;
  }

  #lines(text: string): string[] {
    return text
      .replace(
        /<(@|#|!subteam\^)(\w+)(?:\|[^>]*)?>/g,
        (_token, kind, id) => (kind === "#" ? "#" : "@") + this.#name(id),
      )
      .replace(/<!date\^[^|>]*\|([^>]*)>/g, "$1")
      .replace(/<(https?:[^|>\s]+)\|([^>]+)>/g, "$2 ($1)")
      .split("\n");
  }
}
