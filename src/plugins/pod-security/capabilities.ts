import type { Report } from "./check.ts";
import { NONE, quote, type Container } from "./pod.ts";

export function checkAdded({ securityContext }: Container, allowed: ReadonlySet<string>, report: Report): void {
  for (const name of securityContext?.capabilities?.add ?? NONE) {
    if (!allowed.has(name)) report(`securityContext.capabilities.add must not hold ${quote(name)}`);
  }
}
