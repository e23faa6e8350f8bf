// The spec of an OperatingSystemConfig never changes.
import { definePlugin } from "../../../sdk/index.ts";
import { configSpec, OSM_API, specOf } from "./specs.ts";

export default definePlugin({
  rules: [
    { ...OSM_API, resources: ["operatingsystemconfigs"], operations: ["UPDATE"], path: "/operatingsystemconfig" },
  ],

  validate({ object, oldObject }, { deny }) {
    if (configSpec.same(specOf(configSpec, object, "object"), specOf(configSpec, oldObject, "oldObject"))) return;
    deny("cannot change once the OperatingSystemConfig exists", { field: "spec" });
  },
});
