// security.openshift.io/ValidateSecurityContextConstraints: an SCC must not contradict itself.
import { SCC_GROUP, SCC_RESOURCE, sccShape, type GroupStrategy, type Scc } from "../scc/constraints.ts";
import { each, fault, notNegative, oneOf, required, type Faults } from "./faults.ts";
import { sysctlFaults } from "./scc-sysctls.ts";
import { validator } from "./validator.ts";

const STRATEGIES = ["MustRunAs", "RunAsAny"];
const USER_STRATEGIES = [...STRATEGIES, "MustRunAsRange", "MustRunAsNonRoot"];

function* groupFaults(field: string, strategy: GroupStrategy | null | undefined): Faults {
  yield* oneOf(`${field}.type`, strategy?.type, STRATEGIES);
  yield* each(`${field}.ranges`, strategy?.ranges, function* (range, { min, max }) {
    yield* notNegative(`${range}.min`, min);
    yield* notNegative(`${range}.max`, max);
    if ((min ?? 0) > (max ?? 0)) yield fault(`${range}.min`, "must not exceed max");
  });
}

function* privilegeFaults(scc: Scc): Faults {
  const drops = new Set(scc.requiredDropCapabilities);
  for (const field of ["defaultAddCapabilities", "allowedCapabilities"] as const) {
    for (const capability of scc[field] ?? []) {
      if (drops.has(capability)) yield fault(field, `${JSON.stringify(capability)} is in requiredDropCapabilities too`);
    }
  }
  if (drops.size > 0 && scc.allowedCapabilities?.includes("*")) {
    yield fault("requiredDropCapabilities", 'must be empty where allowedCapabilities holds "*"');
  }
  if (scc.defaultAllowPrivilegeEscalation && scc.allowPrivilegeEscalation === false) {
    yield fault("defaultAllowPrivilegeEscalation", "must not be true where allowPrivilegeEscalation is false");
  }
}

function* volumeFaults({ volumes, allowedFlexVolumes }: Scc): Faults {
  if (volumes?.includes("none") && volumes.length > 1) yield fault("volumes", '"none" must stand alone');
  if (allowedFlexVolumes?.length && !volumes?.some((type) => type === "flexVolume" || type === "*")) {
    yield fault("allowedFlexVolumes", 'needs "flexVolume" or "*" in volumes');
  }
  yield* each("allowedFlexVolumes", allowedFlexVolumes, (field, { driver }) => required(`${field}.driver`, driver));
}

export default validator(SCC_GROUP, SCC_RESOURCE, sccShape, {
  *faults(scc) {
    yield* notNegative("priority", scc.priority);
    yield* oneOf("runAsUser.type", scc.runAsUser?.type, USER_STRATEGIES);
    yield* notNegative("runAsUser.uid", scc.runAsUser?.uid);
    yield* oneOf("seLinuxContext.type", scc.seLinuxContext?.type, STRATEGIES);
    yield* groupFaults("fsGroup", scc.fsGroup);
    yield* groupFaults("supplementalGroups", scc.supplementalGroups);
    yield* privilegeFaults(scc);
    yield* volumeFaults(scc);
    yield* sysctlFaults(scc.allowedUnsafeSysctls ?? [], scc.forbiddenSysctls ?? []);
  },
});
