import type { Context } from "../../sdk/context.ts";
import type { Hook } from "../../sdk/decorator.ts";
import type { AdmissionRequest } from "../../sdk/request.ts";
import { annotate } from "../common/audit-annotations.ts";
import type { Finding } from "./finding.ts";
import type { Policy } from "./policy.ts";

/** Kyverno's refusals have no code, which the API server shows as this one. */
export const BAD_REQUEST = 400;

/** `act` is given each finding but a skip. */
export function hookOf<T extends Finding>(
  policy: Policy,
  find: (request: AdmissionRequest, context: Context) => T | Promise<T>,
  act: (finding: T, request: AdmissionRequest, context: Context) => void,
): Hook {
  function tell(finding: T, request: AdmissionRequest, context: Context): void {
    if (finding.result === "skip") return context.skip(finding.message);
    for (const [key, value] of finding.annotations ?? []) annotate(context, policy.document.metadata.name, key, value);
    act(finding, request, context);
  }
  return (request, context) => {
    if (!policy.scope.admits(request)) return context.skip("its rules leave this request out");
    const found = find(request, context);
    return found instanceof Promise ? found.then((it) => tell(it, request, context)) : tell(found, request, context);
  };
}
