import { ACCESS } from "./access.ts";
import { FLOW_CONTROL } from "./flow-control.ts";
import { MONITORING } from "./monitoring.ts";
import { NETWORK_POLICY } from "./network-policy.ts";
import { UNINSTALL_HOOK } from "./unregister.ts";
import { WORKLOAD } from "./workload.ts";

/** The one description of an installation, from which the chart's template and `sluice manifests` both follow. */
export const OBJECTS = [...ACCESS, ...FLOW_CONTROL, ...WORKLOAD, NETWORK_POLICY, ...MONITORING, UNINSTALL_HOOK];
