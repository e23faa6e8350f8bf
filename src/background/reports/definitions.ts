// The CRDs of the Policy working group's reports, for a cluster that has none.
import { REPORT_KINDS, RESULTS } from "./policy-report.ts";
import { REPORT_GROUP } from "../../policies/kyverno/names.ts";

const open = { type: "object", "x-kubernetes-preserve-unknown-fields": true };
const fieldsOf = (type: string, names: readonly string[]) => Object.fromEntries(names.map((name) => [name, { type }]));
const column = (name: string, type: string, jsonPath: string) => ({ name, type, jsonPath });

/** Other tools write reports too, so a field that Sluice does not know is kept. */
const SCHEMA = {
  ...open,
  properties: {
    scope: { ...open, properties: fieldsOf("string", ["apiVersion", "kind", "name", "namespace", "uid"]) },
    summary: { ...open, properties: fieldsOf("integer", RESULTS) },
    results: {
      type: "array",
      items: {
        ...open,
        required: ["policy"],
        properties: {
          ...fieldsOf("string", ["source", "policy", "rule", "message", "category", "severity"]),
          result: { type: "string", enum: [...RESULTS] },
          scored: { type: "boolean" },
        },
      },
    },
  },
};

const COLUMNS = [
  column("Kind", "string", ".scope.kind"),
  column("Object", "string", ".scope.name"),
  ...RESULTS.map((result) => column(result, "integer", `.summary.${result}`)),
  column("Age", "date", ".metadata.creationTimestamp"),
];

export const REPORT_DEFINITIONS = REPORT_KINDS.map(({ kind, resource }) => {
  const isNamespaced = kind === "PolicyReport";
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${resource}.${REPORT_GROUP}` },
    spec: {
      group: REPORT_GROUP,
      scope: isNamespaced ? "Namespaced" : "Cluster",
      names: { kind, plural: resource, shortNames: [isNamespaced ? "polr" : "cpolr"] },
      versions: [
        {
          name: "v1alpha2",
          served: true,
          storage: true,
          additionalPrinterColumns: COLUMNS,
          schema: { openAPIV3Schema: SCHEMA },
        },
      ],
    },
  };
});
