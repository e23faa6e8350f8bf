import { Command, Option } from "commander";
import { logWhatIsPrinted } from "../base/printed.ts";
import { defaultWorkers } from "../gateway/pool/size.ts";
import type { ServeFlags } from "../gateway/settings.ts";
import * as flag from "./flags.ts";
import { holdSignals } from "./signals.ts";

const listenOption = (flags: string, description: string, standard: string) =>
  new Option(flags, description).argParser(flag.address).default(flag.address(standard), standard);

export const serveCommand = new Command("serve")
  .description("judge admission reviews over TLS")
  .addOption(flag.configOption())
  .addOption(listenOption("--listen <host:port>", "TLS: POST /mutate and POST /validate", ":8443"))
  .addOption(listenOption("--metrics-listen <host:port>", "plain HTTP: /metrics, /livez and /readyz", ":8080"))
  .option(
    "--workers <n>",
    "the pool's size; the default follows the CPU quota",
    flag.wholeNumber(1, 256),
    defaultWorkers(),
  )
  .addOption(flag.stateOption())
  .addOption(flag.kubeconfigOption())
  .option("--cert-dir <dir>", "tls.crt, tls.key and ca.crt; a missing or empty folder is filled")
  .addOption(
    new Option("--cert-secret <ns/name>", "share and renew the CA and certificate in this Secret")
      .argParser(flag.objectName)
      .conflicts("state"),
  )
  .option("--client-ca <file>", "require callers to show a certificate from this CA")
  .addOption(
    new Option("--register-url <url>", "keep the webhook configurations in step, pointing at this URL")
      .argParser(flag.webhookUrl)
      .conflicts(["state", "registerService"]),
  )
  .addOption(
    new Option("--register-service <ns/name[:port]>", "the same, pointing at this Service")
      .argParser(flag.serviceName)
      .conflicts("state"),
  )
  .option("--namespace <name>", "Sluice's own, which holds its Lease and is never gated", flag.namespaceName)
  .addHelpText(
    "after",
    `
Examples:
  sluice serve --config sluice.yaml --state cluster/ --cert-dir certs
  sluice serve --config sluice.yaml --kubeconfig ~/.kube/config --cert-dir certs --register-url https://10.0.0.5:8443
  sluice serve --config sluice.yaml --cert-secret sluice/sluice-tls --register-service sluice/sluice`,
  )
  .action(async (flags: ServeFlags) => {
    const signalled = holdSignals();
    logWhatIsPrinted();
    const { runGateway } = await import("../gateway/gateway.ts");
    await runGateway(flags, signalled);
    // A plugin's timers, or a connection that its peer keeps open, must not hold up the exit.
    process.exit();
  });
