const apiVersion = "core.gardener.cloud/v1beta1";

export const project = (name, metadata = {}) => ({
  apiVersion,
  kind: "Project",
  metadata: { name, ...metadata },
  spec: { namespace: `garden-${name}` },
});

export const plant = (name, namespace, secret = name, metadata = {}) => ({
  apiVersion,
  kind: "Plant",
  metadata: { name, namespace, ...metadata },
  spec: { secretRef: { name: secret } },
});
