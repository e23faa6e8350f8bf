import { Command, InvalidArgumentError, Option } from "commander";
import { EXTRAS, OUTPUTS, parseImage, type ManifestFlags } from "../install/settings.ts";
import * as flag from "./flags.ts";

function image(text: string) {
  const parsed = parseImage(text);
  if (parsed) return parsed;
  throw new InvalidArgumentError("Expected REPOSITORY[:TAG][@sha256:DIGEST].");
}

function secretName(text: string) {
  if (/^[a-z0-9][-.a-z0-9]{0,252}$/.test(text)) return text;
  throw new InvalidArgumentError("Expected the name of a Secret, without a namespace.");
}

export const manifestsCommand = new Command("manifests")
  .description("print what the Helm chart installs, with the least RBAC that the config's plugins need")
  .addOption(flag.configOption())
  .option("--namespace <name>", "Sluice's own, which is never gated", flag.namespaceName, "sluice")
  .option("--image <reference>", "the image to run (default: sluice, tagged with this version)", image)
  .option("--replicas <n>", "how many pods to run", flag.wholeNumber(1, 1000), 2)
  .option("--tls-secret <name>", "mount the certificate from this Secret, and issue none", secretName)
  .option("--no-openshift-defaults", "leave out OpenShift's CRDs, default SCCs and their RBAC")
  .option("--no-policy-crds", "with the kyverno profile: create none of its CRDs")
  .addOption(
    new Option("--state <path>", "also grant what the policy objects in this file or folder need").conflicts(
      "kubeconfig",
    ),
  )
  .option("--kubeconfig <file>", "also grant what this cluster's policy objects need")
  .addOption(new Option("--with <objects...>", "add these").choices(EXTRAS))
  .addOption(
    new Option("--output <what>", "the objects, the profiles' CRDs, or values for the Helm chart")
      .choices(OUTPUTS)
      .default("objects"),
  )
  .addHelpText(
    "after",
    `
Examples:
  sluice manifests --config sluice.yaml --image registry.example.com/sluice:1 | kubectl apply -f -
  sluice manifests --config sluice.yaml --output values > values.yaml`,
  )
  .action(async (flags: ManifestFlags) => {
    const { printManifests } = await import("../install/print.ts");
    // A plugin's timers must not hold up the exit.
    process.stdout.write(await printManifests(flags), () => process.exit());
  });
