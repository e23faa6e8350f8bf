import { Command } from "commander";
import type { AuditFlags } from "../simulator/audit/run.ts";
import * as flag from "./flags.ts";
import { formatOption, groupOption, ownNamespaceOption, userOption, withPolicySources } from "./offline-flags.ts";

export const auditCommand = withPolicySources(new Command("audit"))
  .description("judge what is already in a cluster as if it were created today, and change nothing")
  .addOption(flag.stateOption())
  .addOption(flag.kubeconfigOption())
  .option("-n, --namespace <name>", "only the objects in this namespace", flag.namespaceName)
  .addOption(userOption("judge every object as created by this user"))
  .addOption(groupOption())
  .addOption(ownNamespaceOption())
  .addOption(formatOption(["table", "json", "policyreport"]))
  .addHelpText(
    "after",
    `
A cluster does not record who created an object. A pod is judged as created by its controller or else
by its own service account, and any other object as created by an administrator.

Exit codes: 0 nothing would be refused, 1 something would, 2 something could not be listed or judged.

Examples:
  sluice audit --config sluice.yaml --kubeconfig ~/.kube/config
  sluice audit --cluster-policies
  sluice audit --config sluice.yaml --state export/ -n shop --output json
  sluice audit --config sluice.yaml --output policyreport | kubectl apply -f -`,
  )
  .action(async (flags: AuditFlags) => {
    const [{ runToExit }, { runAudit }] = await Promise.all([
      import("../simulator/terminal.ts"),
      import("../simulator/audit/run.ts"),
    ]);
    await runToExit(() => runAudit(flags));
  });
