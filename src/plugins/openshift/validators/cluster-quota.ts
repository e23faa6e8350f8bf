// quota.openshift.io/ValidateClusterResourceQuota: a quota selects some namespaces, and is a valid ResourceQuota.
import { shape } from "../../../sdk/index.ts";
import { labelKeyFault, labelSelector, selectorFaults } from "../../../sdk/kube.ts";
import { fault, type Faults } from "./faults.ts";
import { amountFaults, amounts, quotaSpec, quotaSpecFaults } from "./quota-spec.ts";
import { validator } from "./validator.ts";

const MAX_ANNOTATION_KIB = 256;

const namespaceSelector = shape.object({ labels: labelSelector, annotations: shape.stringMap });
const usage = shape.object({ hard: amounts, used: amounts });

const clusterQuota = shape.object({
  spec: shape.object({ selector: namespaceSelector, quota: quotaSpec }),
  status: shape.object({
    total: usage,
    namespaces: shape.list(shape.object({ namespace: shape.string, status: usage })),
  }),
});

function* annotationFaults(field: string, annotations: Record<string, string>): Faults {
  let bytes = 0;
  for (const [key, value] of Object.entries(annotations)) {
    // Unlike a label's, the prefix of an annotation may have capitals.
    const keyFault = labelKeyFault(key.toLowerCase());
    if (keyFault) yield fault(field, `${JSON.stringify(key)} ${keyFault}`);
    bytes += Buffer.byteLength(key + value);
  }
  if (bytes > MAX_ANNOTATION_KIB * 1024) yield fault(field, `must have at most ${MAX_ANNOTATION_KIB} KiB in all`);
}

function* selectionFaults({ labels, annotations }: shape.Infer<typeof namespaceSelector>): Faults {
  const hasLabelTerms = Object.keys(labels?.matchLabels ?? {}).length > 0 || Boolean(labels?.matchExpressions?.length);
  if (!hasLabelTerms && Object.keys(annotations ?? {}).length === 0) {
    yield fault("spec.selector", "must select namespaces by labels or annotations");
  }
  if (labels && !hasLabelTerms) yield fault("spec.selector.labels", "must have a term, or be left out");
  yield* selectorFaults(labels, "spec.selector.labels");
  yield* annotationFaults("spec.selector.annotations", annotations ?? {});
}

function* faults({ spec, status }: shape.Infer<typeof clusterQuota>): Faults {
  yield* selectionFaults(spec?.selector ?? {});
  yield* quotaSpecFaults("spec.quota", spec?.quota ?? {});
  yield* amountFaults("status.total.hard", status?.total?.hard);
  yield* amountFaults("status.total.used", status?.total?.used);
  for (const { namespace, status: share } of status?.namespaces ?? []) {
    yield* amountFaults(`status.namespaces[${namespace ?? ""}].status.used`, share?.used);
  }
}

export default validator("quota.openshift.io", "clusterresourcequotas", clusterQuota, {
  faults,
  statusFaults: faults,
});
