import { readFileSync } from "node:fs";
import { parseAllDocuments } from "yaml";
import { createJudge } from "../../support/judge.ts";

const manifests = readFileSync(new URL("../../../deploy/openshift/sccs.yaml", import.meta.url), "utf8");

/** The SCCs and grants that the project ships. */
export const standard = parseAllDocuments(manifests).map((document) => document.toJS());

export const dana = { username: "dana", groups: ["system:authenticated"] };
export const admin = { username: "admin", groups: ["system:masters"] };

export const namespaceOf = (annotations) => ({
  apiVersion: "v1",
  kind: "Namespace",
  metadata: { name: "shop", annotations },
});

export const shop = namespaceOf({
  "openshift.io/sa.scc.uid-range": "5000/100",
  "openshift.io/sa.scc.supplemental-groups": "7000/10,8000-8001",
  "openshift.io/sa.scc.mcs": "s0:c2,c1",
});

export const podOf = (spec = {}, container = {}, annotations?) => ({
  apiVersion: "v1",
  kind: "Pod",
  metadata: { name: "web", namespace: "shop", annotations },
  spec: { containers: [{ name: "app", image: "app", ...container }], ...spec },
});

/** An SCC that lists dana, and sets nothing unless `fields` says so. */
export const sccOf = (name, fields) => ({
  apiVersion: "security.openshift.io/v1",
  kind: "SecurityContextConstraints",
  metadata: { name },
  users: ["dana"],
  runAsUser: { type: "RunAsAny" },
  seLinuxContext: { type: "RunAsAny" },
  ...fields,
});

export const grant = (scc, serviceAccount, namespace = "shop") => ({
  apiVersion: "rbac.authorization.k8s.io/v1",
  kind: "RoleBinding",
  metadata: { name: scc, namespace },
  roleRef: { kind: "ClusterRole", name: `system:openshift:scc:${scc}` },
  subjects: [{ kind: "ServiceAccount", name: serviceAccount, namespace: "shop" }],
});

/** Requests come from dana, unless they name another user. */
export async function reviewer(state, plugin = "SecurityContextConstraint") {
  const judge = await createJudge({ state, plugins: [{ name: `security.openshift.io/${plugin}` }] });
  return (phase, object, request = {}) => judge[phase]({ object, userInfo: dana, ...request });
}

/** Dana may use this SCC and no other. */
export function underScc(fields) {
  return reviewer([...standard.filter(({ kind }) => kind !== "ClusterRoleBinding"), shop, sccOf("custom", fields)]);
}
