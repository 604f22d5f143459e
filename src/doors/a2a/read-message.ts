import { Role, type Message, type Part } from "@a2a-js/sdk";
import { ContentTypeNotSupportedError, RequestMalformedError } from "@a2a-js/sdk/errors";
import { isText } from "../../core/files.ts";

const LONGEST = { text: 100_000, id: 256 };

export type ClientMessage = Pick<Message, "messageId" | "contextId" | "taskId"> & { text: string };

/** Checks a client's message, and joins its parts into the text of a request. */
export function readMessage(message: Message | undefined): ClientMessage {
  if (!message?.messageId) throw new RequestMalformedError("Send a `message` that has a `messageId`.");
  const { messageId, contextId, taskId, role, parts } = message;
  if (role === Role.ROLE_AGENT) throw new RequestMalformedError("A client's message has the role of user.");
  if ([messageId, contextId, taskId].some((id) => typeof id !== "string" || id.length > LONGEST.id))
    throw new RequestMalformedError(`An id is text of ${LONGEST.id} characters at most.`);

  const text = parts.map(textOf).join("\n").replace(/\r\n?/g, "\n").trim();
  if (text === "") throw new RequestMalformedError("The message is empty. Give it a text part.");
  if (text.length > LONGEST.text)
    throw new RequestMalformedError(
      `A message may have ${LONGEST.text.toLocaleString("en")} characters at most.`,
    );
  return { messageId, contextId, taskId, text };
}

function textOf({ content, mediaType }: Part): string {
  if (content?.$case === "text") return content.value;
  if (content?.$case === "data") return JSON.stringify(content.value);
  if (content?.$case === "raw" && isText(mediaType)) return content.value.toString();
  throw new ContentTypeNotSupportedError("Send text, JSON data or a text file's bytes. No URL is fetched.");
}
