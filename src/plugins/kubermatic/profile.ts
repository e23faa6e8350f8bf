import type { Profile } from "../../sdk/decorator.ts";

export const kubermaticOsm: Profile = {
  plugins: [
    {
      name: "operatingsystemmanager.k8c.io/DefaultMachineDeployment",
      load: () => import("./machine-deployment/plugin.ts"),
    },
    {
      name: "operatingsystemmanager.k8c.io/ValidateOperatingSystemProfile",
      load: () => import("./operating-system/profile-plugin.ts"),
    },
    {
      name: "operatingsystemmanager.k8c.io/ValidateOperatingSystemConfig",
      load: () => import("./operating-system/config-plugin.ts"),
    },
  ],
};
