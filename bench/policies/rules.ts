import type { Rule } from "../../src/sdk/index.ts";

export const POD_WRITES: Rule[] = [
  { apiGroups: [""], apiVersions: ["v1"], resources: ["pods"], operations: ["CREATE", "UPDATE"] },
];
