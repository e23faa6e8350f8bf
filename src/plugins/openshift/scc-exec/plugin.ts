// security.openshift.io/SCCExecRestrictions: a shell in a pod is only for those who could create that pod now.
import { definePlugin, expectShape, Refusal, type Read } from "../../../sdk/index.ts";
import { searchSccs } from "../scc/choose.ts";
import { explain } from "../scc/explain.ts";
import { podShape, runsOnWindows } from "../scc/pod.ts";
import { sccReads } from "../scc/policies.ts";
import { checkWindowsPod } from "../scc/windows.ts";

/** Read live: a cache could still hold an earlier, harmless pod of the same name. */
const pods: Read = { apiVersion: "v1", kind: "Pod", resource: "pods", watch: false, verbs: ["get"] };

export default definePlugin({
  rules: [{ apiGroups: [""], apiVersions: ["v1"], resources: ["pods/exec", "pods/attach"], operations: ["CONNECT"] }],
  reads: { ...sccReads, pods },
  authorizes: true,

  async validate(request, context) {
    const { name = "", namespace, subResource } = request;
    const stored = name && namespace ? await context.cluster.pods.fetch(name, namespace) : undefined;
    if (!stored) throw new Refusal(`pod ${JSON.stringify(name)} does not exist`, 404);
    const pod = expectShape(podShape, stored, "pod");
    if (runsOnWindows(pod)) return checkWindowsPod(request, context, pod);
    const search = await searchSccs(request, context, { pod, editable: "everything" });
    if (!search.choice)
      context.deny(`${subResource} is only for those who could create pod ${name}: ${explain(search)}`);
  },
});
