import type { Original } from "../../admission/baseline.ts";
import { parseRawReview } from "../../admission/parse-review.ts";
import { diff, type PatchOperation } from "../../admission/patch.ts";
import { isIntact, type Trail } from "../../admission/trail.ts";
import type { JsonObject } from "../../kube/json.ts";
import type { Touches } from "../../admission/unread.ts";

/** A request as its body has it. Only what the trail cannot vouch for is parsed again. */
export class ParsedOriginal implements Original {
  constructor(
    private readonly body: string,
    private readonly trail: Trail,
    private readonly touches: Touches,
  ) {}

  patchTo(request: JsonObject): PatchOperation[] {
    if (!this.touches.areMade && isIntact(this.trail)) return [];
    this.touches.areLearnt = false;
    return diff(parseRawReview(this.body).request as unknown as JsonObject, request);
  }
}
