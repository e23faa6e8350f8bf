export const PROFILE_ANNOTATION = "k8c.io/operating-system-profile";

export const machineDeployment = (value, annotations?) => ({
  apiVersion: "cluster.k8s.io/v1alpha1",
  kind: "MachineDeployment",
  metadata: { name: "workers", namespace: "default", annotations },
  spec: { template: { spec: { providerSpec: { value } } } },
});

const osm = (kind) => (spec) => ({
  apiVersion: "operatingsystemmanager.k8c.io/v1alpha1",
  kind,
  metadata: { name: "system", namespace: "default" },
  spec: { osName: "flatcar", ...spec },
});

export const osProfile = osm("OperatingSystemProfile");
export const osConfig = osm("OperatingSystemConfig");
