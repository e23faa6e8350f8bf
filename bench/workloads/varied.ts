// The reviews that a real API server sends as real controllers create pods, and as some of those are then labelled.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { Option } from "commander";
import { startCluster } from "../../harness/cluster.ts";
import { ensureTools } from "../../harness/tools.ts";
import { InputError } from "../../src/base/errors.ts";
import { parseJson } from "../../src/kube/json.ts";
import type { AdmissionRequest } from "../../src/sdk/request.ts";
import type { Case } from "../generator/case.ts";
import { podFaults, type PolicyPod } from "../policies/pod-faults.ts";
import { POD_WRITES } from "../policies/rules.ts";
import { announce } from "../report/progress.ts";
import { peerSetUp } from "../servers/peers.ts";
import { variedApps } from "./apps.ts";
import { NAMESPACE } from "./pod.ts";
import { namespaceOf, POLICY_STATE } from "./pod-policy.ts";
import { readCases } from "./reviews.ts";

const [APPS, UPDATES] = [80, 20];
const PODS = `/api/v1/namespaces/${NAMESPACE}/pods`;
const CONTROLLERS = ["deployment", "replicaset", "statefulset", "job", "serviceaccount"];

type Review = { readonly request: AdmissionRequest };

async function startListener(reviews: Review[]) {
  const { certificate, key, port, ca } = await peerSetUp();
  const server = createServer({ cert: readFileSync(certificate), key: readFileSync(key) }, (call, reply) => {
    void text(call).then((body) => {
      const review = parseJson(body) as Review;
      reviews.push(review);
      reply.setHeader("content-type", "application/json");
      reply.end(
        JSON.stringify({ ...review, request: undefined, response: { uid: review.request.uid, allowed: true } }),
      );
    });
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  const clientConfig = { url: `https://127.0.0.1:${port}/`, caBundle: btoa(ca) };
  const webhook = {
    name: "pods.bench.example.com",
    clientConfig,
    rules: POD_WRITES,
    sideEffects: "None",
    admissionReviewVersions: ["v1"],
  };
  const head = { apiVersion: "admissionregistration.k8s.io/v1", kind: "ValidatingWebhookConfiguration" };
  return { server, configuration: { ...head, metadata: { name: "bench" }, webhooks: [webhook] } };
}

async function until(what: string, isDone: () => unknown): Promise<void> {
  for (const endMs = Date.now() + 120_000; !(await isDone()); await sleep(100))
    if (Date.now() > endMs) throw new Error(`${what} did not happen in two minutes`);
}

async function captureReviews(): Promise<Review[]> {
  ensureTools("etcd", "kube-apiserver", "kube-controller-manager", "kubectl");
  announce("Making reviews with a real API server");
  const reviews: Review[] = [];
  const { server, configuration } = await startListener(reviews);
  const args = ["--enable-admission-plugins=ServiceAccount", "--allow-privileged=true"];
  const cluster = await startCluster({ args, controllers: CONTROLLERS, controllerArgs: ["--kube-api-qps=200"] });
  try {
    await cluster.apply([namespaceOf(NAMESPACE), configuration]);
    const probe = { metadata: { name: "probe" }, spec: { containers: [{ name: "a", image: "a" }] } };
    await until("the webhook's first call", () =>
      cluster.request("POST", `${PODS}?dryRun=All`, probe).then(() => reviews.pop()),
    );
    await cluster.apply(variedApps(APPS, NAMESPACE));
    await until("the creation of every pod", () => reviews.length >= APPS);
    for (const { request } of reviews.slice(0, UPDATES))
      await cluster.request("PATCH", `${PODS}/${request.object?.metadata.name}`, {
        metadata: { labels: { checked: "yes" } },
      });
    return reviews;
  } finally {
    await cluster.stop();
    server.close();
  }
}

export const reviewsOption = () =>
  new Option(
    "--reviews <paths...>",
    "a recording or files of your own; their writes of pods replace the built-in ones",
  );

const isPodWrite = ({ request: { resource, subResource, object } }: Review) =>
  resource.resource === "pods" && !subResource && object;

/** With the verdicts of the pod policy, which every engine must then give. */
export async function variedCases(paths?: string[]): Promise<Case[]> {
  const all = paths ? (await readCases(paths, true)).map(({ review }) => review as Review) : await captureReviews();
  const reviews = all.filter(isPodWrite);
  if (reviews.length === 0) throw new InputError(`${paths?.join(", ")}: no review creates or updates a pod`);
  return reviews.map((review, at) => {
    const { object, namespace } = review.request;
    const faults = podFaults(
      object as unknown as PolicyPod,
      POLICY_STATE.find(({ metadata }) => metadata.name === namespace),
    );
    return { name: `review ${at + 1}`, review, allowed: faults.length === 0, patched: false };
  });
}
