// The chart cannot build a plan, so it looks the built-in plugins' rules up in plans that were built beforehand.
import { REPORT_PERMISSIONS, scanPermissions } from "../../background/reports/permissions.ts";
import { equalJson } from "../../kube/json.ts";
import { policySpec } from "../../plan/code.ts";
import { resolveConfig } from "../../plan/config/load.ts";
import { declaredReads } from "../../plan/declaration.ts";
import { planLocally } from "../../plan/local.ts";
import { namespaceLabels, type Plan } from "../../plan/plan.ts";
import { STANDALONE } from "../../plugins/catalogue.ts";
import { FAMILIES } from "../../policies/catalogue.ts";
import { KUBERMATIC_PERMISSIONS } from "../../registration/kubermatic.ts";
import type { BuiltIn } from "../../sdk/decorator.ts";
import { SCC_PLUGIN } from "../../background/openshift-defaults.ts";
import {
  ACCESS_REVIEW_PERMISSIONS,
  GATEWAY_PERMISSIONS,
  mergePermissions,
  ownPermissions,
  policyPermissions,
  readPermission,
} from "../permissions.ts";
import { PROFILES } from "../../plan/profiles.ts";

const place = "the catalogue";
const origin = { folder: ".", placeOf: () => place };

/** The plan's built-in plugins as the chart knows them: with no config of their own. */
export async function knownToChart({ policies, authorization }: Plan): Promise<Plan> {
  const builtIns = policies.filter(({ source }) => "profile" in source);
  const bare = builtIns.map(({ name, source, site }) => policySpec({ name, source, site, place, config: undefined }));
  return (await planLocally({ policies: bare, authorization })).plan;
}

/** What each policy needs, by name, in the plan of a config. */
async function needsUnder(profiles: string[], builtIns: readonly BuiltIn[] = []) {
  const plugins = [...new Set(builtIns.map(({ name }) => name))].map((name) => ({ name }));
  const { spec } = await resolveConfig({ version: 1, profiles, plugins }, origin);
  const { policies } = (await planLocally(spec)).plan;
  return Object.fromEntries(
    policies.map((it) => [
      it.name,
      {
        authorizes: it.authorizes,
        rules: policyPermissions(it),
        own: ownPermissions([it]),
        reports: mergePermissions(scanPermissions(it)),
      },
    ]),
  );
}

export async function catalogue() {
  const plugins = await needsUnder([], [...Object.values(PROFILES).flatMap((it) => it.plugins), ...STANDALONE]);
  const profiles: Record<string, object> = {};
  for (const [profile, { plugins: own }] of Object.entries(PROFILES)) {
    const needs = Object.entries(await needsUnder([profile], own));
    profiles[profile] = {
      enables: Object.keys(await needsUnder([profile])),
      changes: Object.fromEntries(needs.filter(([name, within]) => !equalJson(within, plugins[name]))),
    };
  }
  const rules = {
    gateway: GATEWAY_PERMISSIONS,
    accessReviews: ACCESS_REVIEW_PERMISSIONS,
    reports: mergePermissions(REPORT_PERMISSIONS),
    kubermatic: mergePermissions(KUBERMATIC_PERMISSIONS),
    namespaceLabels: mergePermissions(declaredReads(namespaceLabels).map(readPermission)),
  };
  return { sccPlugin: SCC_PLUGIN, celPrefixes: FAMILIES.map(({ prefix }) => prefix), rules, profiles, plugins };
}
