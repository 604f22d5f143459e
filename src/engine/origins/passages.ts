import { isText, type StoredFile } from "../../core/files.ts";
import { asText, tryParseJson, type Json } from "../../core/json.ts";
import type { Source } from "../../core/origins.ts";
import { nameOf, type Remark } from "../../core/request.ts";
import type { Call, Thread, ThreadEvent } from "../../core/thread.ts";
import type { Outcome } from "../../core/tools.ts";

/** Some text in a conversation, and who put it there. Whether a person is the requester depends on who asks. */
export interface Passage {
  source: Source;
  at: number;
  /** Left out, it supplies no value, as with an error. It can still steer a model. */
  text?: string;
  /** The name that rules know its author by. */
  by?: string;
  /** The message that it is, which an edit or a deletion withdraws. */
  message?: string;
  /** The call that it is the result of. */
  call?: Call;
  /** Its text is stored under this key. */
  key?: string;
  /** An image or a PDF. */
  unread?: boolean;
}

/** What one event adds to a conversation. `earlier` is all that came before. A model's own words add nothing. */
export function passagesOf(event: ThreadEvent, thread: Thread, earlier: readonly Passage[]): Passage[] {
  const { at } = event;
  if (event.type === "request" || event.type === "note") {
    const brought = [
      ...(event.earlier ?? []).flatMap((remark) => fromRemark(remark, event, thread, earlier)),
      ...(event.files ?? []).map((file) =>
        fromFile(file, { kind: "file", name: file.name, untrusted: true }, at),
      ),
    ];
    if (event.type === "note") return brought;
    const { requester, text, id } = event.request;
    const source: Source =
      requester.kind === "alert" ? { kind: "alert" } : { kind: "person", name: event.author };
    return [...(event.carried ?? []), ...brought, { source, at, text, by: nameOf(requester), message: id }];
  }
  if (event.type === "result") return fromResult(thread.calls.get(event.call), event.outcome, at);
  if (event.type === "step") {
    // A page of a file or of a long result is more of the same.
    return (event.step.calls ?? []).flatMap(({ args, outcome }) => {
      if (outcome?.status !== "done" || typeof args.id !== "string") return [];
      const key = args.id.trim();
      const paged = earlier.find(({ call }) => call && key === `result:${call.id}`);
      const text = outcome.text.replace(/^At \d+: |\n\[(?:Characters|There are more)[^\n]*\]$/gm, "");
      return paged?.text === undefined ? [] : [{ ...paged, text, at }];
    });
  }
  // An entry that cannot be read may have been anyone's text.
  if (event.type === "unreadable")
    return [
      { source: { kind: "quote", name: "a part of the thread that cannot be read", untrusted: true }, at },
    ];
  return [];
}

function fromRemark(
  { id, author, trusted, text, recall }: Remark,
  event: ThreadEvent & { type: "request" | "note" },
  thread: Thread,
  earlier: readonly Passage[],
): Passage[] {
  const { at } = event;
  // It repeats a result, which is a passage already.
  if (thread.calls.has(id)) return [];
  if (recall) return [{ source: { kind: "memory" }, at, key: recall, by: /\((\w+)\)[^(]*$/.exec(text)?.[1] }];
  if (!trusted) {
    const isAlert =
      (event.type === "request" && event.request.requester.kind === "alert" && author === "the alert") ||
      earlier.some(({ source, message }) => source.kind === "alert" && message?.startsWith(`${id}:`));
    const source: Source = isAlert ? { kind: "alert" } : { kind: "quote", name: author, untrusted: true };
    return [{ source, at, text, message: id }];
  }
  // A person is written as "Name (id)" or, on an edit of their request, as the id alone. Other remarks are the bot's own.
  const [, name = author, named] = /^(.*) \(([^()]+)\)$/s.exec(author) ?? [];
  const by = author === thread.runs.get(event.run)?.request.requester.id ? author : named;
  if (!by) return [];
  const revised = event.type === "note" ? event.revises?.message : undefined;
  const words = revised ? /(?:^|\n)It now reads: (.*)$/s.exec(text)?.[1] : text;
  const known = earlier.find((passage) => passage.by === by && passage.message)?.source;
  return [{ source: known ?? { kind: "person", name }, at, text: words, by, message: revised ?? id }];
}

function fromFile({ key, mimeType }: StoredFile, source: Source, at: number): Passage {
  return isText(mimeType) ? { source, at, key } : { source, at, unread: true };
}

function fromResult(call: Call | undefined, { status, text, files = [] }: Outcome, at: number): Passage[] {
  if (!call) return [];
  if (status === "refused") {
    const reason = call.declined && / denied it\. Their reason: (.*)$/s.exec(text)?.[1];
    return reason ? [{ source: { kind: "person", name: "an approver" }, at, text: reason }] : [];
  }
  const source: Source = { kind: "tool", name: call.tool };
  if (status !== "done") return [{ source, at }];
  return [
    { source, at, call, text: unescaped(text) },
    ...files.map((file) => ({ ...fromFile(file, source, at), call })),
  ];
}

/** In JSON, an escape such as `\n` hides the start of the value after it. */
function unescaped(text: string): string {
  if (!/^\s*[[{"]/.test(text)) return text;
  return text.replace(/\\(?:["\\/bfnrt]|u[\da-f]{4})/gi, (escape) =>
    asText(tryParseJson(`"${escape}"`) ?? escape),
  );
}

/** Arguments as text, with each value on a line of its own. */
export function linesOf(value: Json | undefined): string {
  if (typeof value !== "object" || value === null) return asText(value);
  return Object.entries(value)
    .map(([key, item]) => `${Array.isArray(value) ? "" : `${key}\n`}${linesOf(item)}`)
    .join("\n");
}
