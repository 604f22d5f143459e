import { createHmac } from "node:crypto";
import { Ack, type Envelope, type Send } from "./envelope.ts";

function encode({ type, payload }: Envelope): { contentType: string; body: string } {
  if (type === "events_api") return { contentType: "application/json", body: JSON.stringify(payload) };
  const fields =
    type === "interactive" ? { payload: JSON.stringify(payload) } : (payload as Record<string, string>);
  return { contentType: "application/x-www-form-urlencoded", body: new URLSearchParams(fields).toString() };
}

async function readAck(response: Response): Promise<Ack | undefined> {
  const text = await response.text();
  if (!response.ok) return undefined;
  if (!text) return {};
  return response.headers.get("content-type")?.includes("json") ? Ack.parse(JSON.parse(text)) : { text };
}

/** Delivers as Slack does without Socket Mode. A bare origin stands for its `/slack/events`. */
export function signedPost(address: string, signingSecret: string): Send {
  const url = new URL(address);
  if (url.pathname === "/") url.pathname = "/slack/events";
  return (envelope, timeoutMs) => {
    const { contentType, body } = encode(envelope);
    const timestamp = String(Math.floor(Date.now() / 1000));
    const signature = createHmac("sha256", signingSecret).update(`v0:${timestamp}:${body}`).digest("hex");
    const headers = {
      "content-type": contentType,
      "x-slack-request-timestamp": timestamp,
      "x-slack-signature": `v0=${signature}`,
      ...(envelope.attempt && {
        "x-slack-retry-num": String(envelope.attempt),
        "x-slack-retry-reason": "http_timeout",
      }),
    };
    return fetch(url, {
      method: "POST",
      headers,
      body,
      redirect: "error",
      signal: AbortSignal.timeout(timeoutMs),
    })
      .then(readAck)
      .catch(() => undefined);
  };
}
