export { type ClusterOptions, type LocalCluster as TestCluster, startCluster } from "../../bench/servers/cluster.ts";
