// Each built-in profile on a great many RoleBindings that keep changing. Every review comes from a new caller.
import { writeFileSync } from "node:fs";
import type { StoredObject } from "../../src/kube/objects.ts";
import type { Case } from "../generator/case.ts";
import { Client } from "../generator/client.ts";
import { runAtRate } from "../generator/fixed-rate.ts";
import { announce } from "../report/progress.ts";
import { met, type Report } from "../report/report.ts";
import { figure } from "../report/table.ts";
import { scratchFolder, startGateway } from "../servers/gateway.ts";
import { peakMiB } from "../usage.ts";
import { typicalPod } from "../workloads/pod.ts";
import { benchPlugin } from "../workloads/pod-policy.ts";
import { bindingCase, rancherState } from "../workloads/rancher.ts";
import { sccState, typicalCase } from "../workloads/scc.ts";
import type { GrowthFlags } from "./flags.ts";
import { until } from "./live.ts";
import { startStandIn } from "./stand-in.ts";

const [TARGET_MS, TARGET_MIB] = [50, 900];
const [REVIEWS_PER_SECOND, CHANGES_PER_TICK, TICK_MS] = [50, 4, 20];
const [USERS, BINDINGS_PER_NAMESPACE] = [5000, 20];
const MAX_SECONDS = 300;
const RBAC_GROUP = "rbac.authorization.k8s.io";

const roleBinding = (at: number, user: number): StoredObject => ({
  apiVersion: `${RBAC_GROUP}/v1`,
  kind: "RoleBinding",
  metadata: {
    name: `member-${at}`,
    namespace: `team-${Math.floor(at / BINDINGS_PER_NAMESPACE)}`,
    uid: `00000000-0000-4000-8000-${`${at}`.padStart(12, "0")}`,
  },
  roleRef: { apiGroup: RBAC_GROUP, kind: "ClusterRole", name: "base" },
  subjects: [{ apiGroup: RBAC_GROUP, kind: "User", name: `u-${user % USERS}` }],
});

function podCase(user: number): Case {
  const { review, ...rest } = typicalCase("mutate", typicalPod());
  const userInfo = { username: `u-${user}`, groups: ["system:authenticated"] };
  return { ...rest, review: { ...review, request: { ...review.request, userInfo } } };
}

const PROFILES = [
  {
    config: { profiles: ["rancher"] },
    path: "/validate",
    state: async () => rancherState(USERS),
    caseOf: (user: number) => bindingCase("ClusterRoleTemplateBinding", user, user),
  },
  // Otherwise the API server answers its access checks, and it holds no RoleBinding for them.
  { config: { profiles: ["openshift"], authorization: "snapshot" }, path: "/mutate", state: sccState, caseOf: podCase },
];

async function measure({ config, path, state, caseOf }: (typeof PROFILES)[number], flags: GrowthFlags) {
  announce(`Listing ${flags.roleBindings} RoleBindings under ${config.profiles.join()}`);
  const bindings = Array.from({ length: flags.roleBindings }, (_, at) => roleBinding(at, at));
  const api = await startStandIn([...((await state()) as StoredObject[]), ...bindings.splice(0)]);
  const gateway = await startGateway({
    config,
    kubeconfig: scratchFolder().write("kubeconfig", api.kubeconfig),
    workers: 2,
  });
  const client = new Client(
    gateway.target(path),
    Array.from({ length: USERS }, (_, user) => caseOf(user)),
  );
  const changing = setInterval(() => {
    for (let left = CHANGES_PER_TICK; left > 0; left--)
      api.change(roleBinding(Math.floor(Math.random() * flags.roleBindings), api.changes()));
  }, TICK_MS);

  async function phase(name: string, seconds: number, signal?: AbortSignal) {
    const before = api.changes();
    const run = await runAtRate(client, [{ rate: REVIEWS_PER_SECOND, seconds }], { label: name, signal });
    const changesPerSecond = (api.changes() - before) / run.seconds;
    return { ...run, name: `${config.profiles.join()}, ${name}`, changesPerSecond, mib: peakMiB(gateway.pid) };
  }
  const steady = await phase("changing", flags.seconds);

  const reloaded = new AbortController();
  const reloading = phase("reloading too", MAX_SECONDS, reloaded.signal);
  // A new module, with an index of its own on the RoleBindings.
  const plugins = [benchPlugin("holders")];
  writeFileSync(gateway.configFile, JSON.stringify({ version: 1, ...config, plugins }));
  // Scraping the metrics this often would itself hold up the front.
  await until("the reload", () => gateway.log().includes("reloaded the config"));
  setTimeout(() => reloaded.abort(), 2000);
  const rows = [steady, await reloading];
  clearInterval(changing);
  client.close();
  await gateway.stop();
  api.stop();
  return rows.map((row) => ({ ...row, readySeconds: gateway.readyMs / 1000 }));
}

export async function growRoleBindings(report: Report, flags: GrowthFlags): Promise<void> {
  const rows = [];
  for (const profile of PROFILES) rows.push(...(await measure(profile, flags)));
  report.table(`${figure(flags.roleBindings)} RoleBindings, two workers, a new caller each time`, rows, {
    while: ({ name }) => name,
    "ready s": ({ readySeconds }) => readySeconds,
    s: ({ seconds }) => seconds,
    "changes/s": ({ changesPerSecond }) => changesPerSecond,
    "p50 ms": ({ p50Ms }) => p50Ms,
    "p99 ms": ({ p99Ms }) => p99Ms,
    "max ms": ({ maxMs }) => maxMs,
    "not right": ({ calls, right }) => calls - right,
    "peak MiB": ({ mib }) => mib,
    "generator ms late": ({ generator }) => generator.lagP99Ms,
  });
  report.say(`Every review answered: ${met(rows.every(({ calls, right }) => calls === right))}`);
  report.say(`Each within ${TARGET_MS} ms: ${met(rows.every(({ maxMs }) => maxMs <= TARGET_MS))}`);
  report.say(`Under ${TARGET_MIB} MiB: ${met(rows.every(({ mib }) => mib < TARGET_MIB))}`);
  report.faults(rows);
  report.save({ flags, rows });
}
