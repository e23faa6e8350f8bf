import { LEDGER_PERMISSIONS } from "../../background/generating/ledger.ts";
import { DEFAULTS_PERMISSIONS, DEFAULTS_ROLE } from "../../background/openshift-defaults.ts";
import { DEFINITIONS_ROLE } from "../../background/policy-definitions.ts";
import { certificateSecretPermissions } from "../../certs/secret-store.ts";
import { leasePermissions } from "../../cluster/lease.ts";
import { NAME, OWN_SECRET } from "../common.ts";
import { both, fail, json, not, text } from "../operators.ts";
import { DEFINITIONS_PERMISSIONS } from "../policy-objects.ts";
import { each, type Term, when } from "../terms.ts";
import {
  CLUSTER_METADATA,
  followsObjects,
  hasPolicies,
  ISSUED_SECRET,
  lingeringRules,
  metadata,
  mountedSecret,
  namespace,
  neededRules,
  ownRules,
  setting,
  suppliesOpenshift,
  values,
} from "./given.ts";

const GROUP = "rbac.authorization.k8s.io";
const apiVersion = `${GROUP}/v1`;
const defaultsMetadata = { ...CLUSTER_METADATA, name: DEFAULTS_ROLE };
const definitionsMetadata = { ...CLUSTER_METADATA, name: DEFINITIONS_ROLE };
const suppliesDefinitions = both(followsObjects, values.policyCrds);
const leaseName = setting("lease", "name");

const binding = (kind: string, own: { name: unknown }) => ({
  apiVersion,
  kind: `${kind}Binding`,
  metadata: own,
  roleRef: { apiGroup: GROUP, kind, name: own.name },
  subjects: [{ kind: "ServiceAccount", name: NAME, namespace }],
});

const pluginsIn = (place: Term) => ({ ...metadata(`${NAME}-plugins`), namespace: place });

/** The account, its grants, and what the replicas share. */
export const ACCESS = [
  { apiVersion: "v1", kind: "ServiceAccount", metadata: metadata() },
  {
    apiVersion,
    kind: "ClusterRole",
    metadata: {
      ...CLUSTER_METADATA,
      annotations: when(lingeringRules, { "sluice.internal/needed-rules": json(neededRules) }),
    },
    rules: [each(neededRules), each(lingeringRules)],
  },
  binding("ClusterRole", CLUSTER_METADATA),
  when(suppliesOpenshift, { apiVersion, kind: "ClusterRole", metadata: defaultsMetadata, rules: DEFAULTS_PERMISSIONS }),
  when(suppliesOpenshift, binding("ClusterRole", defaultsMetadata)),
  when(suppliesDefinitions, {
    apiVersion,
    kind: "ClusterRole",
    metadata: definitionsMetadata,
    rules: DEFINITIONS_PERMISSIONS,
  }),
  when(suppliesDefinitions, binding("ClusterRole", definitionsMetadata)),
  {
    apiVersion,
    kind: "Role",
    metadata: metadata(),
    rules: [
      ...leasePermissions(NAME).map((rule) => ({ ...rule, resourceNames: rule.resourceNames && [leaseName] })),
      ...LEDGER_PERMISSIONS.map((rule) =>
        when(hasPolicies, { ...rule, resourceNames: rule.resourceNames && [text`${leaseName}-generating`] }),
      ),
      ...certificateSecretPermissions(OWN_SECRET).map((rule) => when(not(mountedSecret), rule)),
      each(ownRules),
    ],
  },
  binding("Role", metadata()),
  each(values.rbac.namespaceRules, (rules, place) => ({ apiVersion, kind: "Role", metadata: pluginsIn(place), rules })),
  each(values.rbac.namespaceRules, (_rules, place) => binding("Role", pluginsIn(place))),
  // Installed so that an uninstall removes them, and empty so that an upgrade leaves their content alone.
  { apiVersion: "coordination.k8s.io/v1", kind: "Lease", metadata: metadata(leaseName) },
  when(not(mountedSecret), { apiVersion: "v1", kind: "Secret", metadata: metadata(OWN_SECRET) }),
  when(both(values.tls.existingSecret, values.tls.issuerRef), fail("tls: set existingSecret or issuerRef, not both")),
  when(values.tls.issuerRef, {
    apiVersion: "cert-manager.io/v1",
    kind: "Certificate",
    metadata: metadata(),
    spec: {
      secretName: ISSUED_SECRET,
      dnsNames: [text`${NAME}.${namespace}.svc`],
      privateKey: { algorithm: "ECDSA", size: 256 },
      issuerRef: values.tls.issuerRef,
    },
  }),
];
