import { definePlugin } from "../../../sdk/index.ts";
import { settings } from "../common/settings.ts";
import { checkCreatorKept, checkNewCreator, users } from "../creator.ts";
import { mutate, reads, rules, validate } from "./handler.ts";
import { checkVersionManagement } from "./version-management.ts";

const allReads = { ...reads, users, settings };

export default definePlugin<typeof allReads>({
  rules,
  reads: allReads,
  authorizes: true,
  mutate,
  validate: (request, context) =>
    validate(request, context, {
      creator: async ({ metadata }, old) =>
        old
          ? checkCreatorKept(metadata?.annotations, old.metadata?.annotations)
          : checkNewCreator(metadata?.annotations, context.cluster.users),
      versionManagement: (cluster, old) => checkVersionManagement(cluster, old, context.cluster.settings, context.warn),
    }),
});
