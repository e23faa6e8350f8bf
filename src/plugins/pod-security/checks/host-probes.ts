import type { Check, Report } from "../check.ts";
import type { Handler } from "../pod.ts";

function checkHandler(field: string, handler: Handler | null | undefined, report: Report): void {
  if (handler?.httpGet?.host) report(`${field}.httpGet.host must not be set`);
  if (handler?.tcpSocket?.host) report(`${field}.tcpSocket.host must not be set`);
}

/** The kubelet makes these calls from the node's network, so they may go only to the pod itself. */
export const hostProbes: Check = {
  id: "host-probes",
  container({ livenessProbe, readinessProbe, startupProbe, lifecycle }, report) {
    checkHandler("livenessProbe", livenessProbe, report);
    checkHandler("readinessProbe", readinessProbe, report);
    checkHandler("startupProbe", startupProbe, report);
    checkHandler("lifecycle.postStart", lifecycle?.postStart, report);
    checkHandler("lifecycle.preStop", lifecycle?.preStop, report);
  },
};
