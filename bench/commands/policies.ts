import { setTimeout as sleep } from "node:timers/promises";
import { Command } from "commander";
import { type LocalCluster, startCluster } from "../../harness/cluster.ts";
import { ensureTools } from "../../harness/tools.ts";
import { InputError } from "../../src/base/errors.ts";
import { resourcePath } from "../../src/cluster/paths.ts";
import { loadState } from "../../src/cluster/state-source.ts";
import { wholeNumber } from "../../src/commands/flags.ts";
import { knownKind } from "../../src/kube/known-kinds.ts";
import { groupOf, type StoredObject } from "../../src/kube/objects.ts";
import { servedKinds } from "../../src/kube/state-kinds.ts";
import * as flag from "../flags.ts";
import { announce } from "../report/progress.ts";
import { Report } from "../report/report.ts";
import { scratchFolder, startGateway } from "../servers/gateway.ts";
import { Durations } from "../statistics.ts";
import { matchingPolicies } from "../workloads/cel-policies.ts";
import { typicalPod } from "../workloads/pod.ts";
import { namespaceOf } from "../workloads/pod-policy.ts";

const WITH_MUTATING = [
  "--feature-gates=MutatingAdmissionPolicy=true",
  "--runtime-config=admissionregistration.k8s.io/v1beta1=true",
];
/** The API server takes up a policy within a second, and the kind of its parameters within 30. */
const [POLICY_DELAY_MS, KIND_DELAY_MS] = [3000, 35_000];

interface PoliciesFlags extends flag.CommonFlags {
  readonly policies?: string;
  readonly state?: string;
  readonly manifests?: string;
  readonly writes: number;
}

function examplePod(): StoredObject {
  const { apiVersion, kind, metadata, spec } = typicalPod();
  return { apiVersion, kind, metadata: { name: "web", namespace: metadata.namespace, labels: metadata.labels }, spec };
}

function creationOf(object: StoredObject, state: readonly StoredObject[]) {
  const { apiVersion = "", kind = "", metadata } = object;
  const naming =
    knownKind(groupOf(apiVersion), kind) ?? servedKinds([...state, object]).find((it) => it.kind === kind)!;
  const namespace = naming.namespaced ? (metadata.namespace ?? "default") : undefined;
  const path = `${resourcePath({ apiVersion, resource: naming.resource }, { namespace })}?dryRun=All`;
  return { object, namespace, path };
}

async function policies(flags: PoliciesFlags): Promise<void> {
  ensureTools("etcd", "kube-apiserver", "kubectl");
  const report = new Report(flags.out, "policies");
  const documents = flags.policies ? await loadState(flags.policies) : matchingPolicies(50);
  const state = flags.state ? await loadState(flags.state) : [];
  const creations = (flags.manifests ? await loadState(flags.manifests) : [examplePod()]).map((it) =>
    creationOf(it, state),
  );
  const namespaces = [...new Set(creations.flatMap(({ namespace }) => namespace ?? []))].map((it) => namespaceOf(it));

  announce("Starting three control planes");
  const sides: { name: string; cluster: LocalCluster; times: Durations }[] = [];
  for (const name of ["nobody", "the API server", "Sluice"]) {
    const cluster = await startCluster({ args: WITH_MUTATING });
    for (const objects of [namespaces, state, name === "the API server" ? documents : []]) await cluster.apply(objects);
    sides.push({ name, cluster, times: new Durations() });
  }
  const config = { policies: [scratchFolder().write("policies.json", documents)] };
  const gateway = await startGateway({ config, kubeconfig: sides[2]!.cluster.kubeconfig, register: true, workers: 1 });
  await sleep(state.some(({ kind }) => kind === "CustomResourceDefinition") ? KIND_DELAY_MS : POLICY_DELAY_MS);

  announce("Writing");
  // As many again come first, to warm up.
  for (let turn = -flags.writes; turn < flags.writes; turn++) {
    const { object, path } = creations[Math.abs(turn) % creations.length]!;
    const codes = [];
    for (const { cluster, times } of sides) {
      const startMs = performance.now();
      codes.push((await cluster.request("POST", path, object)).status);
      if (turn >= 0) times.record(performance.now() - startMs);
    }
    const title = `${object.kind} ${object.metadata.name}`;
    if (codes[0] !== 201) throw new InputError(`${title} is refused with ${codes[0]} even with no policy`);
    if (codes[1] !== codes[2])
      throw new Error(`${title} gets ${codes[1]} from the API server, and ${codes[2]} with Sluice`);
  }
  const callsPerWrite = (await gateway.metrics())("sluice_reviews_total") / (2 * flags.writes);
  if (callsPerWrite === 0) throw new InputError("no policy matches these manifests");
  const rows = sides.map(({ name, times }) => ({ name, ...times.percentiles() }));
  report.table(
    `${flags.writes} dry-run creations, in ms; calls to Sluice for each: ${callsPerWrite.toFixed(1)}`,
    rows,
    {
      "enforced by": ({ name }) => name,
      p50: ({ p50Ms }) => p50Ms,
      "p50 added": ({ p50Ms }) => p50Ms - rows[0]!.p50Ms,
      p99: ({ p99Ms }) => p99Ms,
    },
  );
  await Promise.all(sides.map(({ cluster }) => cluster.stop()));
  report.save({ flags, callsPerWrite, rows });
}

export const policiesCommand = new Command("policies")
  .description("what CEL policies add to a write: in a real kube-apiserver, and in Sluice behind one")
  .option("--policies <path>", "a file or folder of policies and bindings (default: 50 generated ones)")
  .option("--state <path>", "what they read: parameters, their CRDs, namespaces")
  .option("--manifests <path>", "the objects to create, in turn (default: a typical pod)")
  .option("--writes <n>", "for each of the three", wholeNumber(1, 20_000), 500)
  .action(policies);
