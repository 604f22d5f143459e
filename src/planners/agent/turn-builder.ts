import type { StoredFile } from "../../core/files.ts";
import type { CallResult, ModelCall } from "../../core/model.ts";
import type { Remark } from "../../core/request.ts";
import { entryOf, withSummary, type Entry } from "./entries.ts";
import type { Memo } from "./memo.ts";
import { WAITING } from "./wording.ts";

export type Message = { text?: string; files?: StoredFile[]; recalls?: Remark[] };

/** An event in the log that the model has not been told about yet. */
export interface Pending extends Message {
  position: number;
  run: string;
  answers?: { id: string; ok: boolean };
}

/** Puts events into the turns that a provider requires, in which each of a model's calls is answered at once. */
export class TurnBuilder {
  readonly #mask: (text: string) => string;
  readonly #withItsCall: (pending: Pending) => Message;
  #entries: Entry[] = [];
  #pending: Pending[] = [];
  /** The calls of the last model turn, until a turn of results has answered them. */
  #unanswered: { id: string; call: ModelCall }[] = [];

  /** `withItsCall` words an event that does not come in a turn of results. */
  constructor(mask: (text: string) => string, withItsCall: (pending: Pending) => Message) {
    this.#mask = mask;
    this.#withItsCall = withItsCall;
  }

  queue(pending: Pending): void {
    this.#pending.push(pending);
  }

  /** Adds the turns that report the pending events from before `seen`, and then `words`. */
  tell(seen: number, words: Message[]): void {
    this.#entries.push(...this.#catchUp(seen, words));
    this.#pending = this.#pending.filter(({ position }) => position >= seen);
    this.#unanswered = [];
  }

  /** All the turns, as `tell` would leave them. It changes nothing. */
  preview(seen: number, words: Message[]): Entry[] {
    return [...this.#entries, ...this.#catchUp(seen, words)];
  }

  addModelTurn({ turn, summary }: Pick<Memo, "turn" | "summary">, idOf: (call: number) => string): void {
    if (summary) this.#entries = withSummary(this.#entries, summary);
    this.#entries.push(entryOf(turn));
    this.#unanswered = turn.calls.map((call, index) => ({ id: idOf(index), call }));
  }

  /** Open runs continue after a reset, so their pending outcomes are kept. */
  reset(isOpen: (run: string) => boolean): void {
    this.#entries = [];
    this.#unanswered = [];
    this.#pending = this.#pending.filter(({ run, answers }) => answers && isOpen(run));
  }

  #catchUp(seen: number, words: Message[]): Entry[] {
    const pending = new Set(this.#pending.filter(({ position }) => position < seen));
    const resultFiles: StoredFile[][] = [];
    const results = this.#unanswered.map(({ id, call }): CallResult => {
      const found = [...pending].find(({ answers }) => answers?.id === id);
      if (found) pending.delete(found);
      resultFiles.push(found?.files ?? []);
      return { call, ok: found?.answers?.ok ?? true, text: this.#mask(found?.text ?? WAITING) };
    });
    const told = [...[...pending].map(this.#withItsCall), ...words].filter(({ text }) => text);
    const text = this.#mask(told.map((each) => each.text).join("\n\n"));
    const files = [told.flatMap((each) => each.files ?? [])];
    const recalls = told.flatMap((each) => each.recalls ?? []);
    return [
      ...(results.length > 0 ? [entryOf({ role: "results", results }, resultFiles)] : []),
      ...(text ? [entryOf({ role: "user", text }, files, recalls)] : []),
    ];
  }
}
