// security.openshift.io/DefaultSecurityContextConstraints: stores an SCC with its defaults spelled out.
import { definePlugin, expectShape } from "../../../sdk/index.ts";
import { defaultedFields, SCC_GROUP, SCC_RESOURCE, sccShape } from "../scc/constraints.ts";

export default definePlugin({
  rules: [{ apiGroups: [SCC_GROUP], apiVersions: ["v1"], resources: [SCC_RESOURCE], operations: ["CREATE", "UPDATE"] }],

  mutate(request) {
    const scc = expectShape(sccShape, request.object);
    Object.assign(scc, defaultedFields(scc));
  },
});
