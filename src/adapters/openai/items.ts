import type {
  ResponseInputContent,
  ResponseInputItem,
  ResponseOutputItem,
} from "openai/resources/responses/responses";
import type { JsonObject } from "../../core/json.ts";
import type { Content, Media, Turn } from "../../core/model.ts";
import { callId, nativeOf, validName } from "../model-api/history.ts";

/** A conversation as input items of the Responses API. `signer`'s own replies are given back with their reasoning. */
export function itemsOf(turns: readonly Turn[], signer: string | undefined): ResponseInputItem[] {
  return turns.flatMap((turn, index): ResponseInputItem[] => {
    if (turn.role === "user") return [{ role: "user", content: contentOf(turn) }];
    if (turn.role === "results") {
      const isOwn = nativeOf(turns[index - 1], signer) !== undefined;
      return turn.results.map(({ call, ok, text, media }, nth) => ({
        type: "function_call_output",
        call_id: (isOwn && call.id) || callId(index - 1, nth),
        output: contentOf({ text: ok ? text : `Error: ${text}`, media }),
      }));
    }
    return (
      (nativeOf(turn, signer) as ResponseInputItem[] | undefined) ?? [
        ...(turn.text ? [{ role: "assistant" as const, content: turn.text }] : []),
        ...turn.calls.map(({ name, args }, nth) => ({
          type: "function_call" as const,
          call_id: callId(index, nth),
          name: validName(name),
          arguments: JSON.stringify(args),
        })),
      ]
    );
  });
}

/** What to give back of a reply's item. Nothing is stored at the provider, so an item cannot be named by its id alone. */
export function replayOf(item: ResponseOutputItem): JsonObject[] {
  if (item.type === "function_call") {
    const { type, call_id, name, arguments: args } = item;
    return [{ type, call_id, name: validName(name), arguments: args }];
  }
  if (item.type === "message") return [{ role: "assistant", content: textOf(item), phase: item.phase }];
  if (item.type !== "reasoning" || !item.encrypted_content) return [];
  const { type, id, summary, encrypted_content } = item;
  return [{ type, id, summary: summary.map((part) => ({ ...part })), encrypted_content }];
}

export function textOf(item: ResponseOutputItem): string {
  if (item.type !== "message") return "";
  return item.content.map((part) => (part.type === "refusal" ? part.refusal : part.text)).join("");
}

function contentOf({ text, media }: Content): string | ResponseInputContent[] {
  return media ? [{ type: "input_text", text }, ...media.map(partOf)] : text;
}

function partOf({ name, mimeType, base64 }: Media): ResponseInputContent {
  const url = `data:${mimeType};base64,${base64}`;
  return mimeType.startsWith("image/")
    ? { type: "input_image", image_url: url, detail: "auto" }
    : { type: "input_file", filename: name, file_data: url };
}
