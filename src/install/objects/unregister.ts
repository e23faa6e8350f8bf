import { LABELS } from "../common.ts";
import { text } from "../operators.ts";
import { when } from "../terms.ts";
import { isHelm, metadata, namespace, setting } from "./given.ts";
import { CONTAINER_SETTINGS, POD_SETTINGS } from "./pod.ts";

/** All that it needs is installed already, and its own namespace is never gated, so it runs while Sluice is down. */
export const UNINSTALL_HOOK = when(isHelm, {
  apiVersion: "batch/v1",
  kind: "Job",
  metadata: {
    ...metadata("sluice-unregister"),
    annotations: { "helm.sh/hook": "pre-delete", "helm.sh/hook-delete-policy": "before-hook-creation,hook-succeeded" },
  },
  spec: {
    backoffLimit: 3,
    activeDeadlineSeconds: 240,
    template: {
      metadata: { labels: { ...LABELS, "app.kubernetes.io/component": "unregister" } },
      spec: {
        ...POD_SETTINGS,
        restartPolicy: "Never",
        containers: [
          {
            name: "unregister",
            ...CONTAINER_SETTINGS,
            args: ["unregister", text`--lease=${namespace}/${setting("lease", "name")}`],
            resources: { requests: { cpu: "50m", memory: "64Mi" }, limits: { memory: "256Mi" } },
          },
        ],
      },
    },
  },
});
