import type { Place, Request } from "../../core/request.ts";
import { clip } from "../../core/words.ts";
import { escapeTags, dataTag } from "./prompt-tags.ts";

const EXCERPT = 400;

const UNKNOWN =
  "(This is a reply under an older message that you have not been shown. It need not be about what was said last. If it is unclear what it refers to, ask.)";

/** All of a person's direct messages are one conversation, so a reply in one of Slack's threads must say which. */
export class DirectThreads {
  /** By Slack's thread: the first thing that was asked there, and the last answer. */
  readonly #threads = new Map<string, { first: Request; answer?: string }>();
  readonly #excerpt: (text: string) => string;

  constructor(mask: (text: string) => string) {
    // Masked before it is cut, since half a secret is no longer recognised.
    this.#excerpt = (text) => clip(mask(text), EXCERPT);
  }

  /** Only what the model has been told is kept, since it may be quoted to the model. */
  record(request: Request, answer?: string): void {
    const { direct, thread } = request.place;
    if (!direct || !thread) return;
    const known = this.#threads.get(thread);
    this.#threads.set(thread, { first: known?.first ?? request, answer: answer || known?.answer });
  }

  clear(): void {
    this.#threads.clear();
  }

  /** What to tell the model with a request that is a reply under an earlier message. */
  noteFor({ direct, thread, message }: Place): string[] {
    if (!direct || !thread || thread === message) return [];
    const { first, answer } = this.#threads.get(thread) ?? {};
    if (!first) return [UNKNOWN];
    const asked = JSON.stringify(escapeTags(this.#excerpt(first.text)));
    return [
      `(This is a reply in the thread where they asked ${asked}, at ${new Date(first.at).toISOString()}. It continues that thread, whatever was said in others since.)`,
      ...(answer ? [dataTag("the last answer in that thread", this.#excerpt(answer))] : []),
    ];
  }
}
