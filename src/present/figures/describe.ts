import { clip } from "../../core/words.ts";
import type { Evidence } from "./evidence.ts";
import type { Fault } from "./verdict.ts";

/** Names come from a tool, and must not become markup in the answer. */
export const plain = (name = ""): string =>
  clip(
    name
      .replace(/[^\p{L}\p{N} '&/.,%-]|(?<=\w)\.(?=\w\w)/gu, " ")
      .replace(/ +/g, " ")
      .trim(),
    80,
  );

/** A mark is read by the whole channel, so it names only a ticker, or a subject that the answer or a public document does. */
const mayName = ({ match, subjects }: Evidence, answer: string): boolean =>
  !!match.url ||
  answer.toLowerCase().includes(match.subject?.toLowerCase() ?? "") ||
  /^[A-Z.-]{1,6}$/.test(subjects[0] ?? "");

/** A ticker such as V tells a reader too little. */
const nameOf = ({ match: { subject = "" }, subjects }: Evidence): string =>
  subject.length > 2 ? subject : (subjects[1] ?? subject);

function signIn({ match, change }: Evidence): string {
  if (change) return match.value < 0 ? "a fall" : "a rise";
  return match.value < 0 ? "negative" : "positive";
}

/** What a number really is, in the respects in which the answer has it wrong. */
export function describe(evidence: Evidence, faults: Fault[], answer: string): string {
  const { match, prose, scale, operands } = evidence;
  const has = (fault: Fault): boolean => faults.includes(fault);
  if (faults.length === 1 && has("direction")) return "the results show the opposite direction";
  if (faults.length === 1 && has("sign")) return `this is ${signIn(evidence)}`;
  if (faults.length === 1 && has("period") && (prose || scale))
    return `this is for ${plain(scale ? match.period : "") || "another period"}`;
  if (prose && !(has("subject") && match.subject)) return "the source says this of something else";
  if (operands && !match.line) return "this was calculated from other figures";
  const owners = [
    has("subject") && (mayName(evidence, answer) ? nameOf(evidence) : "someone else"),
    has("segment") && (match.segment ?? "the whole company"),
    has("period") && match.period?.split(", ")[0],
  ].filter(Boolean);
  const line =
    has("line") && !prose && match.line?.replace(/^\p{Lu}(?=\p{Ll})/u, (first) => first.toLowerCase());
  const name = [owners.length > 0 && `${plain(owners.join(" "))}'s`, line].filter(Boolean).join(" ");
  return `this is ${plain(name) || "another figure"}`;
}
