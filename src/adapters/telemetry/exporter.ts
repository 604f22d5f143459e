import { Agent as HttpsAgent } from "node:https";
import { gzipSync } from "node:zlib";
import { convertLegacyHttpOptions } from "@opentelemetry/otlp-exporter-base/node-http";
import { JsonTraceSerializer, ProtobufTraceSerializer } from "@opentelemetry/otlp-transformer";
import type { ReadableSpan, SpanExporter } from "@opentelemetry/sdk-trace-base";
import { request, RetryAgent } from "undici";
import { messageOf, Problem } from "../../core/errors.ts";
import type { Logger } from "../../core/logger.ts";
import { separateClient } from "../../network/http-client.ts";

const PROTOCOLS = new Map([
  ["http/protobuf", { type: "application/x-protobuf", serializer: ProtobufTraceSerializer }],
  ["http/json", { type: "application/json", serializer: JsonTraceSerializer }],
]);

/** The statuses that OTLP says to retry. */
const RETRY = { methods: ["POST"], statusCodes: [429, 502, 503, 504], maxRetries: 4, maxTimeout: 2000 };

/** The values of the SDK's `ExportResultCode`. */
const [SUCCESS, FAILED] = [0, 1] as const;

/** OpenTelemetry's own exporters know no proxy, so this sends with their settings and encodings, on our client. */
export async function openExporter(protocol: string, logger: Logger): Promise<SpanExporter> {
  const encoding = PROTOCOLS.get(protocol);
  if (!encoding)
    throw new Problem(
      "otel_protocol",
      `Traces cannot be sent by "${protocol}". Set OTEL_EXPORTER_OTLP_PROTOCOL to http/protobuf or http/json, and use the collector's HTTP port, usually 4318.`,
    );
  const { type, serializer } = encoding;
  const settings = convertLegacyHttpOptions({}, "TRACES", "v1/traces", { "Content-Type": type });
  const url = new URL(settings.url);
  // The certificates that the environment names are only given out inside an agent.
  const agent = await settings.agentFactory(url.protocol);
  const { ca, cert, key } = agent instanceof HttpsAgent ? agent.options : {};
  const client = separateClient(url, { tls: { ca, cert, key } });
  const dispatcher = new RetryAgent(client, RETRY);

  async function send(spans: ReadableSpan[]): Promise<void> {
    const data = serializer.serializeRequest(spans) ?? "";
    const gzip = settings.compression === "gzip";
    const { statusCode, body } = await request(url, {
      dispatcher,
      method: "POST",
      headers: { ...(await settings.headers()), ...(gzip && { "Content-Encoding": "gzip" }) },
      body: gzip ? gzipSync(data) : data,
      signal: AbortSignal.timeout(settings.timeoutMillis),
    });
    await body.dump();
    if (statusCode >= 300) throw new Error(`The collector answered ${statusCode}.`);
  }

  const sending = new Set<Promise<void>>();
  return {
    export(spans, done) {
      const sent = send(spans)
        .then(
          () => done({ code: SUCCESS }),
          (error: unknown) => {
            logger.warn({ cause: messageOf(error) }, "could not send traces");
            done({ code: FAILED });
          },
        )
        .finally(() => sending.delete(sent));
      sending.add(sent);
    },
    async shutdown() {
      await Promise.all(sending);
      await client.destroy();
    },
  };
}
