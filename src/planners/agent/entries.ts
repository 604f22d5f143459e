import { isText, type StoredFile } from "../../core/files.ts";
import { tokensIn, type Turn } from "../../core/model.ts";
import type { Remark } from "../../core/request.ts";
import type { Summary } from "./memo.ts";

/** A turn, with pointers to what is added to it only as it is sent. */
export interface Entry {
  turn: Turn;
  /** An estimate, with its files. */
  tokens: number;
  /** A list for each result of a `results` turn, or one for a `user` turn. */
  files?: StoredFile[][];
  recalls?: Remark[];
}

/** About what an image or a short PDF costs, and the most that is shown of a text file. */
const FILE_TOKENS = { media: 1500, text: 5000 };

export function entryOf(turn: Turn, files: StoredFile[][] = [], recalls: Remark[] = []): Entry {
  const sizes = files
    .flat()
    .map(({ mimeType, bytes }) =>
      isText(mimeType) ? Math.min(bytes / 4, FILE_TOKENS.text) : FILE_TOKENS.media,
    );
  return {
    turn,
    tokens: sizes.reduce((sum, size) => sum + size, tokensIn(wordsOf(turn).join(""))),
    files: sizes.length > 0 ? files : undefined,
    recalls: recalls.length > 0 ? recalls : undefined,
  };
}

/** All the text in a turn: a piece for each thing said, called or answered. */
export function wordsOf(turn: Turn): string[] {
  if (turn.role === "user") return [turn.text];
  if (turn.role === "results") return turn.results.map(({ call, text }) => `${call.name} answered: ${text}`);
  const calls = turn.calls.map(({ name, args }) => `You called ${name} ${JSON.stringify(args)}`);
  return turn.text ? [`You said: ${turn.text}`, ...calls] : calls;
}

export function tokensOf(entries: readonly Entry[]): number {
  return entries.reduce((sum, { tokens }) => sum + tokens, 0);
}

export function withSummary(entries: readonly Entry[], { text, turns }: Summary): Entry[] {
  // A call and its results stay or go together, even if another version counted the turns.
  const cut = entries[turns]?.turn.role === "results" ? turns - 1 : turns;
  const recalls = new Map(
    entries
      .slice(0, cut)
      .flatMap((entry) => entry.recalls ?? [])
      .map((each) => [each.recall, each]),
  );
  return [entryOf({ role: "user", text }, [], [...recalls.values()]), ...entries.slice(cut)];
}
