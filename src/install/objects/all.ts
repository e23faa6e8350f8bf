import { ACCESS } from "./access.ts";
import { UNINSTALL_HOOK } from "./unregister.ts";
import { WORKLOAD } from "./workload.ts";

/** The one description of an installation, from which the chart's template and `sluice manifests` both follow. */
export const OBJECTS = [...ACCESS, ...WORKLOAD, UNINSTALL_HOOK];
