export { type ClusterOptions, type LocalCluster as TestCluster, startCluster } from "../../harness/cluster.ts";
