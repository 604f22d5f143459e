import { TaskState, type Message, type Part, type Task } from "@a2a-js/sdk";
import type { CallToolResult, ContentBlock } from "../sdk.ts";

const ENDINGS: Partial<Record<TaskState, { preface?: string; isError?: boolean }>> = {
  [TaskState.TASK_STATE_COMPLETED]: {},
  [TaskState.TASK_STATE_INPUT_REQUIRED]: {
    preface: "The agent has not finished, and needs an answer. Ask it again to give one.",
  },
  [TaskState.TASK_STATE_AUTH_REQUIRED]: {
    preface: "The agent has not finished, and needs someone to sign in. Ask it again after that.",
  },
  [TaskState.TASK_STATE_FAILED]: { preface: "The agent failed.", isError: true },
  [TaskState.TASK_STATE_REJECTED]: { preface: "The agent refused.", isError: true },
  [TaskState.TASK_STATE_CANCELED]: { preface: "The agent's task was cancelled.", isError: true },
};

/** Whether the next message belongs to the same task. */
export function awaitsReply({ status }: Task): boolean {
  return (
    status?.state === TaskState.TASK_STATE_INPUT_REQUIRED ||
    status?.state === TaskState.TASK_STATE_AUTH_REQUIRED
  );
}

/** Undefined while the agent is still working. */
export function resultOf(reply: Message | Task): CallToolResult | undefined {
  if ("messageId" in reply) return { content: reply.parts.flatMap(blocksOf) };
  const ending = ENDINGS[reply.status?.state ?? TaskState.TASK_STATE_UNSPECIFIED];
  if (!ending) return undefined;
  const parts = [
    ...reply.artifacts.flatMap((artifact) => artifact.parts),
    ...(reply.status?.message?.parts ?? []),
  ];
  const { preface = parts.length > 0 ? undefined : "The agent finished, and said nothing.", isError } =
    ending;
  return { isError, content: [...(preface ? [textBlock(preface)] : []), ...parts.flatMap(blocksOf)] };
}

function textBlock(text: string): ContentBlock {
  return { type: "text", text };
}

function blocksOf({ content, filename, mediaType }: Part): ContentBlock[] {
  const [name, mimeType] = [filename || "file", mediaType || "application/octet-stream"];
  switch (content?.$case) {
    case "text":
      return [textBlock(content.value)];
    case "data":
      return [textBlock(JSON.stringify(content.value))];
    case "url":
      return [{ type: "resource_link", name, uri: content.value, mimeType }];
    case "raw": {
      const data = Buffer.from(content.value).toString("base64");
      if (mimeType.startsWith("image/")) return [{ type: "image", mimeType, data }];
      return [
        {
          type: "resource",
          resource: { uri: `attachment:///${encodeURIComponent(name)}`, mimeType, blob: data },
        },
      ];
    }
    default:
      return [];
  }
}
