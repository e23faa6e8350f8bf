import { InputError } from "../base/errors.ts";
import type { Shape } from "../kube/shape.ts";

/** A manifest that the API server would not even pass to a webhook. Whoever knows its file can name the line of `path`. */
export class ManifestFault extends InputError {
  constructor(
    readonly path: readonly PropertyKey[],
    message: string,
  ) {
    super(message);
  }
}

export function checkShape(shape: Shape<unknown>, manifest: unknown): void {
  const fault = shape(manifest);
  if (!fault) return;
  const steps = Array.from(fault.path.matchAll(/\.([^.[]+)|\[([^\]]*)\]/g), ([, field, key]) => field ?? key ?? "");
  throw new ManifestFault(steps, `${fault.path.slice(1) || "the manifest"} must be ${fault.expected}`);
}
