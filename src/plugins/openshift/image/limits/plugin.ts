// image.openshift.io/ImageLimitRange: holds images and image streams to the LimitRanges of their namespace.
import {
  definePlugin,
  expectShape,
  Refusal,
  shape,
  type AdmissionRequest,
  type Context,
  type Read,
  type StoredObject,
} from "../../../../sdk/index.ts";
import { own, Quantity } from "../../../../sdk/kube.ts";
import { imageShape, sizeOf } from "./size.ts";
import { holdingsOf, streamShape } from "./stream.ts";

interface LimitRange extends StoredObject {
  spec?: { limits?: { type?: string; max?: Record<string, unknown> | null }[] | null };
}

const limitRanges: Read<LimitRange> = {
  apiVersion: "v1",
  kind: "LimitRange",
  resource: "limitranges",
  fields: ["spec.limits.type", "spec.limits.max"],
};

type LimitContext = Context<{ limitRanges: typeof limitRanges }>;

const mappingShape = shape.object({ image: imageShape });

/** The items of this type. An empty snapshot would mean "no limit", so that case is read live. */
async function limitsOf({ cluster }: LimitContext, namespace: string, type: string) {
  const known = cluster.limitRanges.list(namespace);
  const ranges = known.length > 0 ? known : await cluster.limitRanges.fetchList({ namespace });
  return ranges.flatMap(({ metadata, spec }) =>
    (spec?.limits ?? []).filter((item) => item.type === type).map(({ max }) => ({ range: metadata.name, max })),
  );
}

function enforce(context: LimitContext, limits: Awaited<ReturnType<typeof limitsOf>>, name: string, used: Quantity) {
  for (const { range, max } of limits) {
    const text = own(max, name);
    if (text === undefined) continue;
    const limit = Quantity.parse(text);
    if (!limit) throw new Refusal(`the LimitRange ${range} has a maximum for ${name} that is no quantity`, 500);
    if (used.compare(limit) > 0) {
      context.deny(`${name} would be ${used.toString()}, but the LimitRange ${range} allows ${limit.toString()}`);
    }
  }
}

async function checkImage({ object, namespace = "" }: AdmissionRequest, context: LimitContext) {
  const limits = await limitsOf(context, namespace, "openshift.io/Image");
  if (limits.length === 0) return;
  const size = sizeOf(expectShape(mappingShape, object).image ?? {});
  enforce(context, limits, "storage", Quantity.fromValue(size, "binary"));
}

async function checkStream({ object, oldObject, namespace = "" }: AdmissionRequest, context: LimitContext) {
  const holdings = [...holdingsOf(expectShape(streamShape, object), namespace)];
  const before = holdingsOf(expectShape(streamShape, oldObject ?? {}, "oldObject"), namespace);
  // A stream that is over its limits must be able to shrink.
  if (holdings.every(([name, members]) => [...members].every((it) => before.get(name)?.has(it)))) return;
  const limits = await limitsOf(context, namespace, "openshift.io/ImageStream");
  for (const [name, members] of holdings) enforce(context, limits, name, Quantity.fromValue(members.size));
}

const GROUP = { apiGroups: ["image.openshift.io"], apiVersions: ["v1"] };

export default definePlugin({
  rules: [
    { ...GROUP, resources: ["imagestreammappings"], operations: ["CREATE"] },
    { ...GROUP, resources: ["imagestreams", "imagestreams/status"], operations: ["CREATE", "UPDATE"] },
  ],
  reads: { limitRanges },
  validate: (request, context) =>
    request.resource.resource === "imagestreams" ? checkStream(request, context) : checkImage(request, context),
});
