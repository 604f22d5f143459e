import type { JsonObject } from "../../core/json.ts";
import { getOrInsert } from "../../core/maps.ts";
import { callId, isAnswer, isReset, type Call, type Thread, type ThreadEvent } from "../../core/thread.ts";
import { blob, type Store } from "../../storage/index.ts";
import { isEchoOf, matcherFor, Searchable, type Matcher } from "./match.ts";
import { linesOf, passagesOf, type Passage } from "./passages.ts";
import { scalarsIn } from "./values.ts";

const conversations = new WeakMap<Thread, Conversation>();

/** All that a thread's model can have read, by who supplied it. Each event is read once, and only when it is needed. */
export class Conversation {
  readonly #thread: Thread;
  #position = 0;
  /** `new` starts another list. */
  #passages: Passage[] = [];
  readonly #open = new Set<string>();
  readonly #steps = new Map<string, number>();
  /** By call: the list that its planner knew, how long that was, and what people then changed in the call. */
  readonly #known = new Map<
    string,
    { list: Passage[]; length: number; args: JsonObject; edits: Passage[] }
  >();
  readonly #texts = new WeakMap<Passage | Call, Searchable>();

  private constructor(thread: Thread) {
    this.#thread = thread;
  }

  static of(thread: Thread): Conversation {
    const conversation = getOrInsert(conversations, thread, () => new Conversation(thread));
    for (const event of thread.events.slice(conversation.#position)) conversation.#read(event);
    conversation.#position = thread.events.length;
    return conversation;
  }

  /** What came before a call, or else all so far. */
  passages(call?: Call): Passage[] {
    const known = call && this.#known.get(call.id);
    return known ? [...known.list.slice(0, known.length), ...known.edits] : this.#passages;
  }

  /** Reads the files and memories among some passages. A file is read once, and a memory each time, as it can change. */
  async load(store: Store, passages: readonly Passage[]): Promise<void> {
    const stored = new Map(passages.flatMap((passage) => (passage.key ? [[passage.key, passage]] : [])));
    if (stored.size === 0) return;
    const texts = await store.getMany([...stored.keys()].map(blob));
    for (const [index, passage] of [...stored.values()].entries()) {
      this.#texts.set(passage, new Searchable(texts[index] ?? ""));
      if (passage.source.kind !== "memory") passage.key = undefined;
    }
  }

  /** The passages that supply a value. A result that only repeats its call's argument does not. */
  find(passages: readonly Passage[], value: string | number, options?: { minor: boolean }): Passage[] {
    const matches = matcherFor(value, options);
    const [, folder, name] = /^([^:]+)\/([^/]+)$/.exec(String(value)) ?? [];
    const listing = folder && name ? ([matcherFor(folder), matcherFor(name)] as const) : undefined;
    return passages.filter((passage) => {
      const { call } = passage;
      if (this.#holds(passage, matches)) return !call || !isEchoOf(this.#argumentsOf(call), value, matches);
      // A folder's listing gives names without the folder.
      if (!call || !listing || !this.#holds(passage, listing[1])) return false;
      return listing[0](this.#argumentsOf(call)) && !listing[1](this.#argumentsOf(call));
    });
  }

  #holds(passage: Passage, matches: Matcher): boolean {
    if (passage.text !== undefined && !this.#texts.has(passage))
      this.#texts.set(passage, new Searchable(passage.text));
    const text = this.#texts.get(passage);
    return text !== undefined && matches(text);
  }

  #argumentsOf(call: Call): Searchable {
    return getOrInsert(this.#texts, call, () => new Searchable(linesOf(call.args)));
  }

  #read(event: ThreadEvent): void {
    if (event.type === "request") this.#open.add(event.run);
    if (event.type === "note" && event.revises) this.#withdraw(event.revises.message);
    if (event.type === "edited") this.#readEdit(event);
    if (event.type === "step") this.#readStep(event);
    this.#passages.push(...passagesOf(event, this.#thread, this.#passages));
  }

  #readStep({ run, step }: ThreadEvent & { type: "step" }): void {
    const number = this.#steps.get(run) ?? 0;
    this.#steps.set(run, number + 1);
    const list = this.#passages;
    for (const [index, { args }] of (step.calls ?? []).entries())
      this.#known.set(callId(run, number, index), { list, length: list.length, args, edits: [] });
    if (isAnswer(step)) this.#open.delete(run);
    // A run that is still open carries what it has read past `new`.
    if (isReset(step) && this.#open.size === 0) this.#passages = [];
  }

  /** Words that their author has taken back supply nothing from then on. */
  #withdraw(message: string): void {
    this.#passages = this.#passages.map((passage) =>
      passage.message === message && !passage.source.untrusted ? { ...passage, text: undefined } : passage,
    );
  }

  #readEdit({ call, args, by, at }: ThreadEvent & { type: "edited" }): void {
    const known = this.#known.get(call);
    if (!known) return;
    const before = new Set(scalarsIn(known.args));
    const changed = scalarsIn(args).filter((value) => !before.has(value));
    const source = { kind: "person", name: "whoever edited the call" } as const;
    const passage = { source, at, by, text: changed.join("\n") };
    known.args = args;
    known.edits.push(passage);
    this.#passages.push(passage);
  }
}

/** What a thread must remember of the text that it drops, since the answers that it keeps may repeat that text. */
export function sourcesToCarry(thread: Thread): Pick<Passage, "source" | "at">[] {
  const lasting = Conversation.of(thread)
    .passages()
    .filter(({ source }) => source.untrusted || source.kind === "tool")
    .map(({ source, at }) => [source.kind === "tool" ? source.name : source.kind, { source, at }] as const);
  return [...new Map(lasting).values()];
}
