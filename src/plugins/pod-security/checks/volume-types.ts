import type { Check } from "../check.ts";
import type { Volume } from "../pod.ts";

const ALLOWED = [
  "configMap",
  "csi",
  "downwardAPI",
  "emptyDir",
  "ephemeral",
  "image",
  "persistentVolumeClaim",
  "projected",
  "secret",
] as const;

function isAllowed(volume: Volume): boolean {
  for (const type of ALLOWED) if (volume[type]) return !volume.hostPath;
  return false;
}

export const volumeTypes: Check = {
  id: "volume-types",
  volume(volume, report) {
    if (isAllowed(volume)) return;
    const types = Object.entries(volume).flatMap(([key, source]) => (key !== "name" && source ? [key] : []));
    report(`${types.join(" with ") || "an unknown type"} must not be used`);
  },
};
