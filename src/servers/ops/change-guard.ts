import { LRUCache } from "lru-cache";
import { OutcomeUnknown } from "../tool-error.ts";
import type { TargetContext } from "./operations.ts";

/** Within this process, runs a call once, and changes a target one way at a time. A command has no other guard. */
export class ChangeGuard {
  readonly #calls = new LRUCache<string, Promise<string>>({ max: 1000 });
  readonly #underWay = new Map<string, string>();

  async run(
    { call, target }: TargetContext,
    change: string,
    perform: () => Promise<string>,
  ): Promise<string> {
    const key = JSON.stringify([call.id, target.title, change]);
    const earlier = this.#calls.get(key);
    if (earlier) return earlier;
    const other = this.#underWay.get(target.title);
    if (other)
      throw new Error(
        `Nothing was changed: a ${other} of ${target.title} is under way. Ask again when it ends.`,
      );

    this.#underWay.set(target.title, change);
    try {
      const result = perform();
      this.#calls.set(key, result);
      return await result;
    } catch (error) {
      if (!(error instanceof OutcomeUnknown)) this.#calls.delete(key);
      throw error;
    } finally {
      this.#underWay.delete(target.title);
    }
  }
}
