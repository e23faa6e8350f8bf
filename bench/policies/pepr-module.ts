// Usage: pepr-module.js PEPR_FOLDER PORT. The pod policy as a Pepr module.
import { createRequire } from "node:module";
import { join } from "node:path";
import { type Labelled, podFaults, type PolicyPod } from "./pod-faults.ts";

interface PodRequest {
  Raw: PolicyPod;
  Request: { namespace?: string };
  Approve(): object;
  Deny(message: string, code: number): object;
}

/** The little that is used here: Pepr is not installed when this file is compiled. */
interface Pepr {
  a: { Pod: unknown; Namespace: unknown };
  K8s(kind: unknown): { Watch(onEvent: (object: Labelled, phase: string) => void): { start(): Promise<unknown> } };
  Capability: new (config: object) => {
    When(kind: unknown): { IsCreatedOrUpdated(): { Validate(action: (request: PodRequest) => object): unknown } };
  };
  PeprModule: new (manifest: object, capabilities: object[], options: object) => { start(address: object): void };
}

const [folder = "", port] = process.argv.slice(2);
const pepr = createRequire(join(folder, "package.json"))("pepr") as Pepr;

// Pepr has no cache of the cluster. A watch into a Map is the cheapest way to give it one.
const namespaces = new Map<string | undefined, Labelled>();
await pepr
  .K8s(pepr.a.Namespace)
  .Watch((namespace, phase) => {
    if (phase === "DELETED") namespaces.delete(namespace.metadata.name);
    else namespaces.set(namespace.metadata.name, namespace);
  })
  .start();

const capability = new pepr.Capability({ name: "pod-policy", description: "Five rules for pods" });
capability
  .When(pepr.a.Pod)
  .IsCreatedOrUpdated()
  .Validate((request) => {
    const faults = podFaults(request.Raw, namespaces.get(request.Request.namespace));
    return faults.length === 0 ? request.Approve() : request.Deny(faults.join(", "), 403);
  });

const settings = { uuid: "bench", onError: "reject", webhookTimeout: 10, alwaysIgnore: { namespaces: [] } };
// Given a bare port, Pepr listens on every interface. It hands the argument to `server.listen`, which takes a host too.
new pepr.PeprModule({ description: "Benchmark", pepr: settings }, [capability], { deferStart: true }).start({
  host: "127.0.0.1",
  port: Number(port),
});
