export const POD_RULE = { apiGroups: [""], apiVersions: ["v1"], resources: ["pods"], operations: ["CREATE"] };

/** The source of a user's module with these members, on pods unless they bring rules of their own. */
export const pluginSource = (members, rule = {}) =>
  `export default { ...${JSON.stringify({ rules: [{ ...POD_RULE, ...rule }] })}, ${members} };`;

export const pod = (name = "web", more = {}) => ({
  apiVersion: "v1",
  kind: "Pod",
  metadata: { name, namespace: "shop" },
  spec: { containers: [{ name: "app", image: "example.com/app:1" }] },
  ...more,
});

export const namespace = (name, metadata = {}) => ({
  apiVersion: "v1",
  kind: "Namespace",
  metadata: { name, ...metadata },
});
