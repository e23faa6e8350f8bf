import type { BuiltIn } from "../../admission/decorator.ts";

export const clusterPlugins: readonly BuiltIn[] = [];

export const downstreamClusterPlugins: readonly BuiltIn[] = [];
