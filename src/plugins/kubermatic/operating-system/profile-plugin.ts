// An OperatingSystemProfile has units only for Flatcar, and changes only together with its version.
import { definePlugin } from "../../../sdk/index.ts";
import { finishesDeletion } from "../../finalizers.ts";
import { OSM_API, profileSpec, specOf } from "./specs.ts";
import { text } from "./typed.ts";

export default definePlugin({
  rules: [
    {
      ...OSM_API,
      resources: ["operatingsystemprofiles"],
      operations: ["CREATE", "UPDATE"],
      path: "/operatingsystemprofile",
    },
  ],

  validate({ operation, object, oldObject }, { deny }) {
    if (finishesDeletion(object, oldObject)) return;
    const spec = specOf(profileSpec, object, "object");
    const old = operation === "UPDATE" && specOf(profileSpec, oldObject, "oldObject");
    for (const stage of ["bootstrapConfig", "provisioningConfig"] as const) {
      if (spec.osName === "flatcar" || !spec[stage]?.units?.length) continue;
      deny(`only flatcar takes units, and this profile is for ${JSON.stringify(spec.osName ?? "")}`, {
        field: `spec.${stage}.units`,
      });
    }
    if (old && text.same(spec.version, old.version) && !profileSpec.same(spec, old)) {
      deny("must change whenever the rest of the spec does", { field: "spec.version" });
    }
  },
});
