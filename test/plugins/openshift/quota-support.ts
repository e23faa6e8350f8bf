import { pod } from "../../support/plugins.ts";

export const QUOTA = "quota.openshift.io/ClusterResourceQuota";

/** A quota over the namespaces with the label `team`, without a status. */
export const quotaOver = (team, hard, more = {}, name = team) => ({
  apiVersion: "quota.openshift.io/v1",
  kind: "ClusterResourceQuota",
  metadata: { name },
  spec: { selector: { labels: { matchLabels: { team } } }, quota: { hard, ...more } },
});

export const container = (requests, limits?, more = {}) => ({
  name: "app",
  image: "app",
  resources: { requests, limits },
  ...more,
});

export const podIn = (namespace, name, spec = {}) =>
  pod(name, { metadata: { name, namespace }, spec: { containers: [container({})], ...spec } });
