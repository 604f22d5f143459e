import { clip } from "../../core/words.ts";
import type { Evidence } from "./evidence.ts";
import type { Fault } from "./verdict.ts";

/** Names come from a tool, and must not become markup in the answer. */
const plain = (name = ""): string =>
  clip(
    name
      .replace(/[^\p{L}\p{N} '&/.,%-]|(?<=\w)\.(?=\w\w)/gu, " ")
      .replace(/ +/g, " ")
      .trim(),
    80,
  );

/** What a number really is, in the respects in which the answer has it wrong. */
export function describe(
  { match, prose, scale, operands, change, subjects }: Evidence,
  faults: Fault[],
  answer: string,
): string {
  const has = (fault: Fault): boolean => faults.includes(fault);
  if (faults.length === 1 && has("direction")) return "the results show the opposite direction";
  if (faults.length === 1 && has("sign"))
    return `this is ${change ? (match.value < 0 ? "a fall" : "a rise") : match.value < 0 ? "negative" : "positive"}`;
  if (faults.length === 1 && has("period") && (prose || scale))
    return `this is for ${plain(scale ? match.period : "") || "another period"}`;
  if (prose && !(has("subject") && match.subject)) return "the source says this of something else";
  if (operands && !match.line) return "this was calculated from other figures";
  const owners = [
    // A mark is read by the whole channel, so it names only a subject that the answer or a public document does.
    has("subject") &&
      (match.url ||
      answer.toLowerCase().includes(match.subject?.toLowerCase() ?? "") ||
      /^[A-Z.-]{1,6}$/.test(subjects[0] ?? "")
        ? match.subject
        : "someone else"),
    has("segment") && (match.segment ?? "the whole company"),
    has("period") && match.period?.split(", ")[0],
  ].filter(Boolean);
  const line = has("line") && match.line?.replace(/^\p{Lu}(?=\p{Ll})/u, (first) => first.toLowerCase());
  const name = [owners.length > 0 && `${owners.join(" ")}'s`, line].filter(Boolean).join(" ");
  return `this is ${plain(name) || "another figure"}`;
}
