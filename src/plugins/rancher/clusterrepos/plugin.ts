import { definePlugin, expectShape, Refusal, shape } from "../../../sdk/index.ts";
import { onlyDropsFinalizers } from "../common/review.ts";
import { rancherRule } from "../rules.ts";

const REPOS = { group: "catalog.cattle.io", version: "v1", resource: "clusterrepos" };

const repoShape = shape.object({ spec: shape.object({ url: shape.string, gitRepo: shape.string }) });

export default definePlugin({
  rules: [rancherRule(REPOS, "validate", ["CREATE", "UPDATE"], { scope: "Cluster" })],

  validate(request) {
    if (onlyDropsFinalizers(request)) return;
    const { spec } = expectShape(repoShape, request.object, "object", 500);
    if (!spec?.url === !spec?.gitRepo) throw new Refusal("exactly one of spec.url and spec.gitRepo must be set", 400);
  },
});
