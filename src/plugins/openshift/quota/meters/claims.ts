import { expectShape, shape } from "../../../../sdk/index.ts";
import { own, Quantity } from "../../../../sdk/kube.ts";
import { largest, ONE, parseAmounts, resourceList } from "../amounts.ts";
import { hasClassIn, type Meter } from "../meter.ts";

const CLASS_ANNOTATION = "volume.beta.kubernetes.io/storage-class";

export const isClaimResource = (name: string) =>
  /(?:^|\.storageclass\.storage\.k8s\.io\/)(?:persistentvolumeclaims|requests\.storage)$/.test(name);

const claimShape = shape.object({
  metadata: shape.object({ annotations: shape.stringMap }),
  spec: shape.object({
    storageClassName: shape.string,
    volumeAttributesClassName: shape.string,
    resources: shape.object({ requests: resourceList }),
  }),
  status: shape.object({
    allocatedResources: resourceList,
    currentVolumeAttributesClassName: shape.string,
    modifyVolumeStatus: shape.object({ targetVolumeAttributesClassName: shape.string }),
  }),
});

function usageOf({ metadata, spec, status }: shape.Infer<typeof claimShape>) {
  const storage = largest([
    parseAmounts(spec?.resources?.requests, "spec.resources.requests"),
    parseAmounts(status?.allocatedResources, "status.allocatedResources"),
  ]).get("storage");
  const storageClass = own(metadata?.annotations, CLASS_ANNOTATION) ?? spec?.storageClassName;
  const usage = new Map([["count/persistentvolumeclaims", ONE]]);
  for (const prefix of storageClass ? ["", `${storageClass}.storageclass.storage.k8s.io/`] : [""]) {
    usage.set(`${prefix}persistentvolumeclaims`, ONE);
    if (storage) usage.set(`${prefix}requests.storage`, Quantity.fromValue(storage.value(), storage.format));
  }
  return usage;
}

export const claimMeter: Meter = {
  fields: [
    "metadata.annotations",
    "spec.storageClassName",
    "spec.volumeAttributesClassName",
    "spec.resources.requests",
    "status.allocatedResources",
    "status.currentVolumeAttributesClassName",
    "status.modifyVolumeStatus",
  ],
  read(object) {
    const claim = expectShape(claimShape, object);
    const attributeClasses = [
      claim.spec?.volumeAttributesClassName,
      claim.status?.currentVolumeAttributesClassName,
      claim.status?.modifyVolumeStatus?.targetVolumeAttributesClassName,
    ];
    return {
      usage: usageOf(claim),
      isIn: (scope) => scope.scopeName === "VolumeAttributesClass" && hasClassIn(scope, attributeClasses),
    };
  },
  mayGrow: () => true,
};
