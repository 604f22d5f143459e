import { ROOT_CONTEXT, SpanStatusCode, trace, type Span, type SpanOptions } from "@opentelemetry/api";
import { detectResources, envDetector, resourceFromAttributes } from "@opentelemetry/resources";
import { BasicTracerProvider, BatchSpanProcessor } from "@opentelemetry/sdk-trace-base";
import { digest } from "../../core/ids.ts";
import type { Logger } from "../../core/logger.ts";
import type { Activity } from "./activities.ts";
import { openExporter } from "./exporter.ts";
import { planSpan, ROOT } from "./spans.ts";

export interface Traces {
  record(activity: Activity): void;
  /** Sends what is left. */
  close(): Promise<void>;
}

/**
 * A run can wait for days and move between processes, so no span is ever held open. Each is written whole when
 * it ends, with ids that follow from the run's, and the collector puts them together.
 */
export async function openTraces(protocol: string, logger: Logger): Promise<Traces> {
  const spanIdOf = (run: string, key: string): string => digest([run, key]).slice(0, 16);
  let next = { traceId: "", spanId: "" };
  const provider = new BasicTracerProvider({
    // The environment is the only detector: the others would ask a cloud's metadata server.
    resource: resourceFromAttributes({ "service.name": "countersign" }).merge(
      detectResources({ detectors: [envDetector] }),
    ),
    idGenerator: { generateTraceId: () => next.traceId, generateSpanId: () => next.spanId },
    spanProcessors: [new BatchSpanProcessor(await openExporter(protocol, logger))],
  });
  const tracer = provider.getTracer("countersign");

  function start(run: string, name: string, key: string, parent?: string, options?: SpanOptions): Span {
    // The root ends last, so the sampler is asked now what it will say of it. A span that never ends is never sent.
    const root = parent && start(run, ROOT, ROOT).spanContext();
    const context = root
      ? trace.setSpanContext(ROOT_CONTEXT, { ...root, spanId: spanIdOf(run, parent) })
      : ROOT_CONTEXT;
    next = { traceId: run.padStart(32, "0"), spanId: spanIdOf(run, key) };
    return tracer.startSpan(name, options, context);
  }

  return {
    record(activity) {
      const { name, key, parent, kind, attributes, error } = planSpan(activity);
      const span = start(activity.run, name, key, parent, {
        kind,
        startTime: new Date(activity.from),
        attributes: { ...attributes, "gen_ai.conversation.id": activity.thread, "error.type": error },
      });
      if (error) span.setStatus({ code: SpanStatusCode.ERROR });
      span.end(new Date(activity.to));
    },
    // A failure to send has been logged already.
    close: () => provider.shutdown().catch(() => {}),
  };
}
