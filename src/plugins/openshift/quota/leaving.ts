// A quota picks namespaces by their labels and annotations, so whoever may edit a namespace could take it out.
import { expectShape, shape, type AdmissionRequest, type StoredObject } from "../../../sdk/index.ts";
import { selects } from "./quota.ts";
import type { QuotaContext } from "./status-queue.ts";

const UPDATE_QUOTA = { verb: "update", group: "quota.openshift.io", resource: "clusterresourcequotas" };

const namespaceShape = shape.object({ metadata: shape.metadata });

const namespaceOf = (object: unknown, label: string) =>
  ({ metadata: expectShape(namespaceShape, object, label).metadata ?? {} }) as StoredObject;

export async function checkStaysUnderQuotas({ object, oldObject }: AdmissionRequest, context: QuotaContext) {
  if (!oldObject) return;
  const [namespace, old] = [namespaceOf(object, "object"), namespaceOf(oldObject, "oldObject")];
  for (const { metadata, spec } of context.cluster.quotas.list()) {
    const isLeft = selects(spec?.selector, old) && !selects(spec?.selector, namespace);
    if (!isLeft || (await context.can({ ...UPDATE_QUOTA, name: metadata.name }))) continue;
    context.deny(
      `the namespace would leave the cluster quota ${metadata.name}. That needs the right to update the quota`,
    );
  }
}
