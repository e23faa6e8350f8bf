import type { KubeObject } from "../../kube/objects.ts";
import type { AdmissionRequest } from "../../sdk/request.ts";
import { SecretValues, type Conceal } from "../../recording/redact/secret-values.ts";

export const isAboutSecret = ({ resource }: AdmissionRequest) =>
  resource.group === "" && resource.resource === "secrets";

/** For the request's own values, those that mutators made of them, and those that plugins have read from the cluster. */
export function concealerOf(read: SecretValues, request: AdmissionRequest, mutated?: KubeObject | null): Conceal {
  if (!isAboutSecret(request)) return read.conceal;
  const values = new SecretValues(read);
  for (const secret of [request.object, request.oldObject, mutated]) values.note(secret);
  return values.conceal;
}
