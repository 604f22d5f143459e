import { Problem } from "../../core/errors.ts";
import {
  LARGEST_MESSAGE,
  MessageBuffer,
  replyIdIn,
  tooLargeReply,
  tooLargeMessage,
} from "./message-buffer.ts";
import { withBareIntegers } from "./wire-numbers.ts";

type Rewrite = (json: string) => string;

/** A `fetch` for JSON-RPC that bounds the size of each message, and passes it through `rewrite` before it is parsed. */
export function messageFetch(send: typeof fetch, rewrite: Rewrite): typeof fetch {
  return async (input, init) => {
    const sent = typeof init?.body === "string" ? withBareIntegers(init.body) : undefined;
    const response = await send(input, sent === undefined ? init : { ...init, body: sent });
    if (!response.body) return response;
    const messages = /^text\/event-stream/i.test(response.headers.get("content-type") ?? "")
      ? eachEvent(rewrite, sent)
      : wholeBody(rewrite, Number(response.headers.get("content-length")));
    const body = response.body.pipeThrough(new TextDecoderStream()).pipeThrough(messages);
    return new Response(body, response);
  };
}

function wholeBody(rewrite: Rewrite, declared: number): TransformStream<string, Buffer> {
  const body = new MessageBuffer();
  const known = declared > LARGEST_MESSAGE ? declared : undefined;
  return new TransformStream({
    transform(piece) {
      body.add(piece);
      if (known || body.tooLarge) throw new Problem("too_large", tooLargeMessage(known));
    },
    flush: (out) => out.enqueue(Buffer.from(rewrite(body.text))),
  });
}

/** A stream that answers one `request` is cut at an event that is too large. A stream that several calls share skips that event. */
function eachEvent(rewrite: Rewrite, request?: string): TransformStream<string, Buffer> {
  let event = new MessageBuffer();
  /** Line ends that may be the first half of a blank line. */
  let held = "";
  return new TransformStream({
    transform(piece, out) {
      const parts = (held + piece).split(/(?:\r\n|\n|\r(?!\n)){2}/);
      const last = parts.pop() ?? "";
      held = /[\r\n]*$/.exec(last.slice(-2))?.[0] ?? "";
      for (const [index, part] of [...parts, last.slice(0, last.length - held.length)].entries()) {
        event.add(part);
        if (event.tooLarge && request) {
          const { id } = JSON.parse(request) as { id?: unknown };
          out.enqueue(Buffer.from(`data: ${tooLargeReply(id)}\n\n`));
          return out.terminate();
        }
        if (index === parts.length) return;
        out.enqueue(Buffer.from(rewritten(event, rewrite)));
        event = new MessageBuffer();
      }
    },
  });
}

function rewritten({ text, tooLarge, bytes }: MessageBuffer, rewrite: Rewrite): string {
  const lines = text.split(/\r\n?|\n/);
  const isData = (line: string): boolean => line.startsWith("data:");
  const data = lines
    .filter(isData)
    .map((line) => line.replace(/^data: ?/, ""))
    .join("\n");
  if (tooLarge) return `data: ${tooLargeReply(replyIdIn(data), bytes)}\n\n`;
  const json = rewrite(data);
  if (json === data) return `${lines.join("\n")}\n\n`;
  return `${[...lines.filter((line) => !isData(line)), `data: ${json.replaceAll("\n", " ")}`].join("\n")}\n\n`;
}
