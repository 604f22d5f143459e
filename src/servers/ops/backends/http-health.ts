import { messageOf } from "../../tool-error.ts";
import { excerpt } from "../excerpt.ts";
import type { TargetContext } from "../operations.ts";
import { required } from "../required.ts";
import { sendRequest } from "../send-request.ts";

interface Health {
  status: "healthy" | "unhealthy" | "unreachable";
  http_status: number | null;
  latency_ms: number;
  detail: string;
}

export async function probeHealth({ target, settings, call }: TargetContext): Promise<Health> {
  const url = new URL(required(target.health_url, `a health_url for ${target.title}`));
  const started = performance.now();
  const elapsed = () => Math.round(performance.now() - started);
  try {
    const reply = await sendRequest(url, {
      signal: call.signal,
      timeoutMs: settings.timeout,
      maxBytes: 4096,
    });
    // A redirect does not count as healthy: it usually leads to a sign-in page.
    const status = reply.status >= 200 && reply.status < 300 ? "healthy" : "unhealthy";
    return { status, http_status: reply.status, latency_ms: elapsed(), detail: excerpt(reply.text) };
  } catch (error) {
    return { status: "unreachable", http_status: null, latency_ms: elapsed(), detail: messageOf(error) };
  }
}
