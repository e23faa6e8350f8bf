// quota.openshift.io/ClusterResourceQuota: one budget for all the namespaces that a selector picks.
import { z } from "zod";
import {
  definePlugin,
  parsePluginConfig,
  Refusal,
  type AdmissionRequest,
  type Cluster,
  type PluginFactory,
} from "../../../sdk/index.ts";
import { charged, chargeOf, refunded, type Demand } from "./charge.ts";
import { quotaController } from "./controller.ts";
import { meterOf, STANDARD_KINDS } from "./kinds.ts";
import { checkStaysUnderQuotas } from "./leaving.ts";
import { ALL_RULES, narrowRules } from "./narrow.ts";
import { quotaReads, quotasOver, quotaWrites, selects, type Quota, type QuotaReads } from "./quota.ts";
import { StatusQueue, type QuotaContext } from "./status-queue.ts";

const countedKind = z.strictObject({
  apiVersion: z.string().regex(/^(?:[a-z0-9.-]+\/)?[a-z0-9]+$/, "expected a version such as v1 or apps/v1"),
  kind: z.string().min(1),
  resource: z.string().regex(/^[a-z0-9-]+$/, "expected a plural in lower case, such as deployments"),
});

const configSchema = z.strictObject({
  countedKinds: z.array(countedKind).default([]),
  countSecrets: z.boolean().default(true),
});

const isLimited = ({ quotas }: Cluster<QuotaReads>, kind: string) => quotas.byIndex("kind", kind).length > 0;

async function quotasOverNewNamespace({ quotas, namespaces }: Cluster<QuotaReads>, kind: string, name: string) {
  const namespace = await namespaces.fetch(name);
  if (!namespace) throw new Refusal(`the namespace ${name} does not exist, so its cluster quotas are unknown`, 500);
  return quotas.byIndex("kind", kind).filter(({ spec }) => selects(spec?.selector, namespace));
}

/** `undefined` for an update that cannot raise usage. */
function demandOf({ uid: id, namespace = "", subResource, object, oldObject }: AdmissionRequest, resource: string) {
  const meter = meterOf(resource);
  if (!object || (oldObject && subResource !== "resize" && !meter.mayGrow?.(object, oldObject))) return undefined;
  const { name = "", uid = "" } = object.metadata;
  return {
    subject: { id, operation: oldObject ? "UPDATE" : "CREATE", resource, namespace, name, uid },
    reading: meter.read(object),
    oldReading: oldObject?.metadata.resourceVersion ? meter.read(oldObject) : undefined,
  } satisfies Demand;
}

/** A review that was sent again can outlast its twin, whose reservation closed when the object was counted. */
function isStored({ cluster }: QuotaContext, { subject }: Demand): boolean {
  const { operation, resource, namespace, name, uid } = subject;
  return (
    operation === "CREATE" && uid !== "" && cluster[`count/${resource}`]?.get(name, namespace)?.metadata.uid === uid
  );
}

/** In order of name, so that of two requests for the last room in the same quotas, one gets it in all of them. */
async function reserve(queue: StatusQueue, context: QuotaContext, quotas: readonly Quota[], demand: Demand) {
  const paid: string[] = [];
  try {
    for (const { metadata } of quotas) {
      await queue.change(metadata.name, context, (quota) =>
        isStored(context, demand) ? quota : charged(quota, demand),
      );
      paid.push(metadata.name);
    }
  } catch (error) {
    // A refund that fails is made good when the reservation lapses.
    await Promise.allSettled(paid.map((name) => queue.change(name, context, (quota) => refunded(quota, demand))));
    throw error;
  }
}

/** The snapshot may not show room that was just freed. If the API server cannot say, the refusal stands. */
async function reread({ cluster }: QuotaContext, quotas: readonly Quota[], refusal: Refusal): Promise<Quota[]> {
  const live = await Promise.all(quotas.map(({ metadata }) => cluster.quotas.fetch(metadata.name))).catch(() => {
    throw refusal;
  });
  return live.filter((quota) => quota !== undefined);
}

const createPlugin: PluginFactory = (config) => {
  const { countedKinds, countSecrets } = parsePluginConfig(configSchema, config ?? {});
  const standard = STANDARD_KINDS.filter(({ resource }) => countSecrets || resource !== "secrets");
  const counted = [...standard, ...countedKinds];
  const queue = new StatusQueue();

  function admit(request: AdmissionRequest, context: QuotaContext, kind: string, quotas: readonly Quota[]) {
    const demand = quotas.length > 0 && demandOf(request, kind);
    if (!demand) return undefined;
    const charge = (current: readonly Quota[]) => {
      const owed = current.filter((quota) => chargeOf(quota, demand));
      return owed.length === 0 || request.dryRun ? undefined : reserve(queue, context, owed, demand);
    };
    try {
      return charge(quotas);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return reread(context, quotas, error).then(charge);
    }
  }

  return definePlugin({
    rules: ALL_RULES,
    narrowRules,
    reads: quotaReads(counted),
    writes: quotaWrites,
    authorizes: true,
    controller: quotaController(counted),

    validate(request, context) {
      const { namespace = "", resource } = request;
      const kind = resource.group ? `${resource.resource}.${resource.group}` : resource.resource;
      if (kind === "namespaces") return checkStaysUnderQuotas(request, context);
      if (!context.derive(isLimited, kind)) return undefined;
      const quotas = context.derive(quotasOver, `${kind}/${namespace}`);
      if (quotas) return admit(request, context, kind, quotas);
      return quotasOverNewNamespace(context.cluster, kind, namespace).then((it) => admit(request, context, kind, it));
    },
  });
};

export default createPlugin;
