// image.openshift.io/ImagePolicy: resolves the images of pods and their templates, and decides which may run.
import {
  definePlugin,
  parsePluginConfig,
  type AdmissionRequest,
  type Context,
  type PluginFactory,
} from "../../../../sdk/index.ts";
import { own } from "../../../../sdk/kube.ts";
import { andThen } from "../../and-then.ts";
import { parseReference, printReference } from "../reference.ts";
import { objection } from "./conditions.ts";
import { configSchema } from "./config.ts";
import { planFor, ruleFor, targetsOf, type Plan } from "./plan.ts";
import { imageReads, resolve, type Resolution } from "./resolve.ts";
import { changedImages } from "./workloads.ts";

type ImageContext = Context<typeof imageReads>;

const IGNORE_RULES = "alpha.image.policy.openshift.io/ignore-rules";

/** More than the longest valid reference. */
const MAX_QUOTED_LENGTH = 600;

const canRefuse = ({ rules, resolves, mustResolve }: Plan) => rules.length > 0 || (resolves && mustResolve);

function ignoredRules({ cluster }: ImageContext, name: string): string[] | Promise<string[]> {
  return andThen(cluster.namespaces.get(name) ?? cluster.namespaces.fetch(name), (namespace) => {
    const names = own(namespace?.metadata.annotations, IGNORE_RULES);
    return names ? names.split(",") : [];
  });
}

function faultOf(plan: Plan, ignored: readonly string[], resolution: Resolution): string | undefined {
  const { failure } = resolution;
  if (failure && plan.mustResolve) return `must resolve to a known image, but ${failure}`;
  const reason = objection(plan.rules, ignored, resolution);
  return reason && failure ? `${reason} (it did not resolve: ${failure})` : reason;
}

function rewritten(plan: Plan, { reference, failure, isLocalName }: Resolution): string | undefined {
  const isWanted = plan.resolves && (plan.rewritesAll || (plan.rewritesLocalNames && isLocalName));
  return isWanted && reference && !failure ? printReference(reference) : undefined;
}

/** A node pulls a name that stays as it is from a registry, not from the image stream that shares it. */
function asWritten(reference: Resolution["reference"], resolution: Resolution): Resolution {
  if (!resolution.isLocalName || (resolution.isIntegrated && !resolution.image)) return resolution;
  return { reference, failure: "a local name is not rewritten in an image volume, or under a controlling owner" };
}

const createPlugin: PluginFactory = (input) => {
  const config = parsePluginConfig(configSchema, input ?? {});
  const targets = targetsOf(config);
  const plans = new Map(targets.map((target) => [`${target.group}/${target.resource}`, planFor(config, target)]));

  function review(request: AdmissionRequest, context: ImageContext, mutating: boolean) {
    const { namespace = "", resource, operation } = request;
    const key = `${resource.group}/${resource.resource}`;
    const plan = plans.get(key) ?? planFor(config, resource);
    const { uses: changed, allNamesLocal } = changedImages(request, key);
    const uses = mutating ? changed.filter(({ rewritable }) => rewritable) : changed;
    // A job's template cannot change once it exists.
    const mayRewrite = mutating && !(operation === "UPDATE" && key === "batch/jobs");
    if (uses.length === 0 || (!mayRewrite && !canRefuse(plan))) return undefined;

    const { cluster } = context;
    const internalRegistry =
      config.internalRegistryHostname ?? cluster.registryConfig.get("cluster")?.status?.internalRegistryHostname;
    const around = { cluster, namespace, internalRegistry, allNamesLocal, readsThrough: canRefuse(plan) };
    let ignored: readonly string[] = [];

    // One after another, so that a pod with very many images makes no burst of calls.
    let judged = andThen(plan.rules.length > 0 ? ignoredRules(context, namespace) : [], (names) => {
      ignored = names;
    });
    for (const { image, field, rewritable } of uses) {
      const reference = parseReference(image);
      const judge = (resolution: Resolution) => {
        const fault = faultOf(plan, ignored, rewritable ? resolution : asWritten(reference, resolution));
        if (fault) context.deny(`${JSON.stringify(image.slice(0, MAX_QUOTED_LENGTH))} ${fault}`, { code: 422, field });
        else if (mayRewrite && rewritable) rewritable.image = rewritten(plan, resolution) ?? rewritable.image;
      };
      judged = andThen(judged, () => andThen(plan.resolves ? resolve(reference, around) : { reference }, judge));
    }
    return judged;
  }

  return definePlugin({
    rules: targets.map(ruleFor),
    reads: imageReads,
    // Where local names are all that the config asks for, there is nothing to do until an image stream exists.
    narrowRules(cluster) {
      const hasStreams = cluster.streams.list().length > 0;
      return targets.flatMap((target) => {
        const plan = planFor(config, target);
        return hasStreams || canRefuse(plan) || plan.rewritesAll ? ruleFor(target) : [];
      });
    },
    mutate: (request, context) => review(request, context, true),
    validate: (request, context) => review(request, context, false),
  });
};

export default createPlugin;
