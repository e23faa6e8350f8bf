// Loaded only when spans have somewhere to go.
import { defaultTextMapGetter, ROOT_CONTEXT, SpanKind, SpanStatusCode } from "@opentelemetry/api";
import { setGlobalErrorHandler, W3CTraceContextPropagator } from "@opentelemetry/core";
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-http";
import { detectResources, envDetector, resourceFromAttributes } from "@opentelemetry/resources";
import {
  BasicTracerProvider,
  BatchSpanProcessor,
  ParentBasedSampler,
  TraceIdRatioBasedSampler,
} from "@opentelemetry/sdk-trace-base";
import type { Answer } from "../admission/answers.ts";
import type { Logger } from "../base/log.ts";
import { failureReporter } from "../base/retry.ts";
import type { Phase } from "../sdk/request.ts";

const EXPORT_TIMEOUT_MS = 3000;
/** They may hold the secret by which the API server is known. */
const REGISTERED_DIGITS = /-\d{13,}$/;

/** The library reads a variable only for an option that it is not given. */
const unlessSet = (names: string[], value: number) => (names.some((name) => process.env[name]) ? undefined : value);

interface TracedReview {
  readonly url: string;
  readonly traceparent: string | undefined;
  readonly tracestate: string | undefined;
  readonly phase: Phase;
  readonly startedMs: number;
}

export interface Tracing {
  readonly onAnswered: (exchange: TracedReview, answer: Answer, endedMs: number) => void;
  /** Sends the spans that are still held. */
  close(): Promise<void>;
}

/** A span for each review, made after its answer has left. It follows the API server's decision to sample. */
export function startTracing(endpoint: string | undefined, sampleRatio: number, log: Logger): Tracing {
  const reportFailure = failureReporter(log, "cannot export spans");
  const exporter = new OTLPTraceExporter({
    url: endpoint,
    timeoutMillis: unlessSet(["OTEL_EXPORTER_OTLP_TIMEOUT", "OTEL_EXPORTER_OTLP_TRACES_TIMEOUT"], EXPORT_TIMEOUT_MS),
  });
  const provider = new BasicTracerProvider({
    resource: resourceFromAttributes({ "service.name": "sluice" }).merge(detectResources({ detectors: [envDetector] })),
    ...(!process.env.OTEL_TRACES_SAMPLER && {
      sampler: new ParentBasedSampler({ root: new TraceIdRatioBasedSampler(sampleRatio) }),
    }),
    spanProcessors: [
      new BatchSpanProcessor(exporter, { scheduledDelayMillis: unlessSet(["OTEL_BSP_SCHEDULE_DELAY"], 1000) }),
    ],
  });
  const tracer = provider.getTracer("sluice");
  const propagator = new W3CTraceContextPropagator();
  setGlobalErrorHandler(reportFailure);

  return {
    onAnswered({ url, traceparent, tracestate, phase, startedMs }, { outcome, status }, endedMs) {
      const endTime = Date.now();
      const span = tracer.startSpan(
        `sluice ${phase}`,
        { kind: SpanKind.SERVER, startTime: endTime - (endedMs - startedMs) },
        propagator.extract(ROOT_CONTEXT, { traceparent, tracestate }, defaultTextMapGetter),
      );
      span.setAttributes({
        "http.request.method": "POST",
        "url.path": url.split("?")[0]?.replace(REGISTERED_DIGITS, ""),
        "http.response.status_code": status,
        "sluice.phase": phase,
        "sluice.verdict": outcome,
      });
      if (outcome !== "allowed" && outcome !== "denied") span.setStatus({ code: SpanStatusCode.ERROR });
      span.end(endTime);
    },
    close: () => provider.shutdown().catch(reportFailure),
  };
}
