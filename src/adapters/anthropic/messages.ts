import type {
  Base64ImageSource,
  ContentBlockParam,
  DocumentBlockParam,
  ImageBlockParam,
  MessageParam,
  TextBlockParam,
} from "@anthropic-ai/sdk/resources/messages";
import type { Content, Media, Turn } from "../../core/model.ts";
import { callId, nativeOf, validName } from "../model-api/history.ts";

/** A conversation as Claude's messages. `signer`'s own replies are given back with their thinking. */
export function messagesOf(turns: readonly Turn[], signer: string | undefined): MessageParam[] {
  function blocksOf(turn: Turn, index: number): ContentBlockParam[] {
    if (turn.role === "user") return contentOf(turn);
    if (turn.role === "results") {
      const isOwn = nativeOf(turns[index - 1], signer) !== undefined;
      return turn.results.map((result, nth) => ({
        type: "tool_result",
        tool_use_id: (isOwn && result.call.id) || callId(index - 1, nth),
        is_error: !result.ok,
        content: contentOf(result),
      }));
    }
    return (
      (nativeOf(turn, signer) as ContentBlockParam[] | undefined) ?? [
        ...contentOf({ text: turn.text }),
        ...turn.calls.map(({ name, args }, nth) => ({
          type: "tool_use" as const,
          id: callId(index, nth),
          name: validName(name),
          input: args,
        })),
      ]
    );
  }
  // Claude refuses an empty message, and joins neighbours that have the same role.
  return turns.flatMap((turn, index) => {
    const content = blocksOf(turn, index);
    return content.length > 0 ? { role: turn.role === "model" ? "assistant" : "user", content } : [];
  });
}

/** Claude refuses a text block that is blank. */
function contentOf({ text, media = [] }: Content): (TextBlockParam | ImageBlockParam | DocumentBlockParam)[] {
  return [...media.map(blockOf), ...(text.trim() ? [{ type: "text" as const, text }] : [])];
}

function blockOf({ mimeType, base64: data }: Media): ImageBlockParam | DocumentBlockParam {
  if (mimeType === "application/pdf")
    return { type: "document", source: { type: "base64", media_type: mimeType, data } };
  const type = mimeType as Base64ImageSource["media_type"];
  return { type: "image", source: { type: "base64", media_type: type, data } };
}
