import { definePlugin, shape, type Read, type StoredObject, type View } from "../../../sdk/index.ts";
import { listNames, LOCAL_CLUSTER, MANAGEMENT_CLUSTERS } from "../common/clusters.ts";
import { timeFault } from "../common/go-values.ts";
import { check, objectsOf, onlyDropsFinalizers } from "../common/review.ts";
import { effectiveValue, settings, type Setting } from "../common/settings.ts";
import { management, rancherRule } from "../rules.ts";
import { defaultBudgetFault, defaultPriorityFault } from "./agent-defaults.ts";
import { cronFault } from "./cron.ts";
import {
  DELETE_AFTER,
  deleteAfterFault,
  DISABLE_AFTER,
  disableAfterFault,
  IDLE_SESSION,
  idleSessionFault,
  SESSION,
  sessionFault,
} from "./lifetimes.ts";

type ValueRule = (value: string, settings: View<Setting>) => string | undefined | Promise<string | undefined>;

const ON_CREATE = new Map<string, ValueRule>([
  [DISABLE_AFTER, disableAfterFault],
  [DELETE_AFTER, deleteAfterFault],
  [SESSION, sessionFault],
  [IDLE_SESSION, idleSessionFault],
  ["user-last-login-default", timeFault],
  ["user-retention-cron", cronFault],
]);

const ON_UPDATE = new Map<string, ValueRule>([
  ...ON_CREATE,
  ["cluster-agent-default-priority-class", defaultPriorityFault],
  ["cluster-agent-default-pod-disruption-budget", defaultBudgetFault],
]);

const STRICT_CHECK = "AgentTlsStrictCheck";
const FORCE = "cattle.io/force";

const settingShape = shape.object({ metadata: shape.metadata, value: shape.string, default: shape.string });

type Values = shape.Infer<typeof settingShape>;
type ClusterWithConditions = StoredObject & {
  status?: { conditions?: { type?: string; status?: string }[] | null } | null;
};

const clusters: Read<ClusterWithConditions> = {
  ...MANAGEMENT_CLUSTERS,
  fields: ["status.conditions.type", "status.conditions.status"],
};

/** An agent that cannot verify Rancher's certificate strictly would be cut off. */
function tlsModeFault(setting: Values, old: Values, known: View<ClusterWithConditions>): string | undefined {
  const becomesStrict = effectiveValue(old) === "system-store" && effectiveValue(setting) === "strict";
  if (!becomesStrict || setting.metadata?.annotations?.[FORCE] === "true") return undefined;
  const unready = known
    .list()
    .filter(({ status }) => !status?.conditions?.some((it) => it.type === STRICT_CHECK && it.status === "True"))
    .map(({ metadata }) => metadata.name)
    .filter((name) => name !== LOCAL_CLUSTER);
  if (unready.length === 0) return undefined;
  return `strict needs the annotation ${FORCE}: "true", or the condition ${STRICT_CHECK} to be True on ${listNames(unready)}`;
}

export default definePlugin({
  rules: [
    rancherRule(management("settings"), "validate", ["CREATE", "UPDATE"], {
      scope: "Cluster",
      failurePolicy: "Ignore",
    }),
  ],
  reads: { settings, clusters },

  async validate(request, { cluster }) {
    if (onlyDropsFinalizers(request)) return;
    const { object, old } = objectsOf(request, settingShape);
    const name = object.metadata?.name ?? "";
    if (old && name === "agent-tls-mode") check("value", tlsModeFault(object, old, cluster.clusters));
    if (object.value) check("value", await (old ? ON_UPDATE : ON_CREATE).get(name)?.(object.value, cluster.settings));
  },
});
