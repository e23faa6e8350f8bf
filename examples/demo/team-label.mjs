// Gives each pod the `team` label of its namespace.
export default {
  rules: [{ apiGroups: [""], apiVersions: ["v1"], resources: ["pods"], operations: ["CREATE"] }],
  reads: { namespaces: { apiVersion: "v1", kind: "Namespace", resource: "namespaces" } },

  async mutate(request, context) {
    const namespace = await context.cluster.namespaces.getOrFetch(request.namespace);
    const team = namespace?.metadata.labels?.team;
    if (team) (request.object.metadata.labels ??= {}).team = team;
    else context.deny(`the namespace ${request.namespace} belongs to no team`);
  },
};
