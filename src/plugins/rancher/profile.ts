import type { Profile } from "../../admission/decorator.ts";
import { clusterPlugins, downstreamClusterPlugins } from "./cluster-plugins.ts";

export const rancher: Profile = { plugins: [...clusterPlugins] };

export const rancherDownstream: Profile = { plugins: [...downstreamClusterPlugins] };
