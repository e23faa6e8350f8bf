// A call of a CEL validator. There may be hundreds in a review, and they need none of what a `Call` guards against.
import { nowMs } from "../base/clock.ts";
import type { Occasion } from "./call.ts";
import { hookResult, type PolicyResult } from "./result.ts";
import { ReviewContext } from "./review-context.ts";
import type { Link, Supervisor } from "./supervisor.ts";

export interface CelOccasion extends Occasion {
  readonly supervisor: Supervisor;
  /** The context of a call that said nothing, which the next may have. */
  blank: ReviewContext | undefined;
}

function end(link: Link, occasion: Occasion, context: ReviewContext, startedMs: number, thrown?: { error: unknown }) {
  const result = hookResult(link, "validate", context, thrown);
  result.ms = (occasion.endedMs = nowMs()) - startedMs;
  return result;
}

/** `undefined` for a pass that the supervisor has counted. Never throws or rejects. */
export function callCel(link: Link, occasion: CelOccasion): PolicyResult | Promise<PolicyResult> | undefined {
  const { request, supervisor } = occasion;
  const context = occasion.blank?.passTo(link.scope) ?? new ReviewContext(link.scope, request, supervisor, false);
  const startedMs = occasion.endedMs ?? nowMs();
  context.shared = occasion;
  occasion.blank = undefined;
  try {
    const pending = link.plugin.validate?.(request, context);
    if (pending) return awaitEnd(pending, link, occasion, context, startedMs);
  } catch (error) {
    return end(link, occasion, context, startedMs, { error });
  }
  if (!supervisor.recordPass || !context.isBlank) return end(link, occasion, context, startedMs);
  supervisor.recordPass((occasion.endedMs = nowMs()) - startedMs);
  occasion.blank = context;
  return undefined;
}

const awaitEnd = (pending: Promise<void>, ...call: [Link, Occasion, ReviewContext, startedMs: number]) =>
  pending.then(
    () => end(...call),
    (error: unknown) => end(...call, { error }),
  );
