// The slips that the API server's decoder refuses before any webhook is called.
import { groupKind } from "../../kube/state-kinds.ts";
import { own } from "../../kube/json.ts";
import type { KubeObject } from "../../kube/objects.ts";
import { containerSecurityContext, podSecurityContext, podWith } from "../../kube/pods.ts";
import { Quantity } from "../../kube/quantity.ts";
import * as shape from "../../kube/shape.ts";
import { checkShape, ManifestFault } from "../manifest-fault.ts";
import { templatePathOf } from "../../kube/defaults/workloads.ts";

const { string, boolean, integer, list, object } = shape;

const quantity: shape.Shape<unknown> = (value) =>
  Quantity.parse(value) ? undefined : { path: "", expected: "a quantity, such as 500m or 1Gi" };
const amounts = shape.map(shape.nullable(quantity));
const texts = shape.map(shape.nullable(string));
const words = list(shape.nullable(string));

const metadata = object({
  name: string,
  generateName: string,
  namespace: string,
  labels: texts,
  annotations: texts,
  finalizers: shape.strings,
});

const pod = podWith(
  {
    hostNetwork: boolean,
    hostPID: boolean,
    hostIPC: boolean,
    serviceAccountName: string,
    priorityClassName: string,
    nodeSelector: texts,
    securityContext: podSecurityContext,
    tolerations: list(object({})),
    volumes: list(object({ name: string })),
  },
  {
    image: string,
    command: words,
    args: words,
    env: list(object({ name: string, value: string })),
    ports: list(object({ containerPort: integer, hostPort: integer })),
    resources: object({ limits: amounts, requests: amounts }),
    securityContext: containerSecurityContext,
    volumeMounts: list(object({})),
  },
);

const BY_KIND: Readonly<Record<string, shape.Shape<unknown>>> = {
  "/Pod": pod,
  "/Secret": object({ data: texts, stringData: texts }),
  "/ConfigMap": object({ data: texts }),
  "/Service": object({ spec: object({ ports: list(object({ port: integer })), selector: texts }) }),
};

const nested = (path: string, inner: shape.Shape<unknown>) =>
  path.split(".").reduceRight((value, key) => object({ [key]: value }), inner);

export function checkWellFormed(manifest: KubeObject): void {
  checkShape(object({ apiVersion: string, kind: string, metadata }), manifest);
  for (const field of ["apiVersion", "kind"])
    if (!manifest[field]) throw new ManifestFault([field], `the object has no ${field}`);
  if (!manifest.metadata?.name && !manifest.metadata?.generateName)
    throw new ManifestFault(["metadata"], `the ${manifest.kind} has no metadata.name`);
  checkShape(own(BY_KIND, groupKind(manifest)) ?? shape.anything, manifest);
  const template = templatePathOf(manifest);
  if (template) for (const part of [object({ metadata }), pod]) checkShape(nested(template, part), manifest);
}
