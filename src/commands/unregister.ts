import { Command, Option } from "commander";
import { InputError, messageOf } from "../base/errors.ts";
import type { ObjectName } from "../gateway/settings.ts";
import * as flag from "./flags.ts";

interface UnregisterFlags {
  readonly lease: ObjectName;
  readonly kubeconfig?: string;
}

async function unregister({ lease, kubeconfig }: UnregisterFlags): Promise<void> {
  const { connect } = await import("../cluster/connect.ts");
  const { createLogger } = await import("../base/log.ts");
  const { removeRegistration } = await import("../registration/remove.ts");
  const client = await connect({ kubeconfig, log: createLogger("warn") });
  try {
    await removeRegistration(client, lease);
  } catch (error) {
    throw new InputError(`cannot unregister: ${messageOf(error)}`, { cause: error });
  } finally {
    await client.close();
  }
  console.log(
    "The webhook configurations are gone. Replicas register again in five minutes, " +
      `if they still run or use another Lease than ${lease.namespace}/${lease.name}.`,
  );
}

export const unregisterCommand = new Command("unregister")
  .description("delete the webhook configurations, and keep replicas from putting them back for five minutes")
  .addOption(
    new Option("--lease <ns/name>", "the replicas' Lease")
      .argParser(flag.objectName)
      .default(flag.objectName("sluice/sluice"), "sluice/sluice"),
  )
  .addOption(flag.kubeconfigOption())
  .addHelpText(
    "after",
    `
Examples:
  sluice unregister --kubeconfig ~/.kube/config
  sluice unregister --lease policy/sluice`,
  )
  .action(unregister);
