// The creator of a provisioning cluster, a machine config or a cloud credential is recorded, not claimed.
import type { AdmissionRequest, shape } from "../../../sdk/index.ts";
import { CREATOR_ID, NO_CREATOR_RBAC } from "../creator.ts";
import { invalid } from "./review.ts";

export interface WithMetadata {
  metadata?: shape.Infer<typeof shape.metadata> | null;
}

export function annotate(object: WithMetadata, annotation: string, value: string): void {
  ((object.metadata ??= {}).annotations ??= {})[annotation] = value;
}

export function stampCreator(object: WithMetadata, { userInfo }: AdmissionRequest): void {
  if (object.metadata?.annotations?.[NO_CREATOR_RBAC] === undefined)
    annotate(object, CREATOR_ID, userInfo.username ?? "");
}

export function checkStamp(object: WithMetadata, old: WithMetadata | undefined, { userInfo }: AdmissionRequest): void {
  const creator = object.metadata?.annotations?.[CREATOR_ID];
  const refusal = (fault: string) => invalid(`metadata.annotations[${CREATOR_ID}]`, fault, 422);
  if (object.metadata?.annotations?.[NO_CREATOR_RBAC] !== undefined) {
    if (creator !== undefined) throw refusal(`may not be set together with ${NO_CREATOR_RBAC}`);
  } else if (!old) {
    if ((creator ?? "") !== (userInfo.username ?? "")) throw refusal(`must be the requester, ${userInfo.username}`);
  } else if (creator !== undefined && creator !== (old.metadata?.annotations?.[CREATOR_ID] ?? "")) {
    throw refusal("is immutable, and may only be removed");
  }
}
