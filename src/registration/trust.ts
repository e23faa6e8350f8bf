import { parseCertificates, salvageCertificates, sameCertificate } from "../base/x509.ts";
import type { ApiClient } from "../cluster/api.ts";
import { ifPresent } from "../cluster/if-present.ts";
import type { WebhookConfiguration } from "./configurations.ts";
import { configurationPaths, type KubermaticSettings } from "./kubermatic.ts";

const CALL_TIMEOUT_MS = 5000;

/** Whether every registered webhook has this root in its bundle. True where there is none. */
export async function registrationTrusts(
  client: ApiClient,
  caPem: string,
  kubermatic?: KubermaticSettings,
): Promise<boolean> {
  const roots = parseCertificates(caPem);
  const configurations = await Promise.all(
    configurationPaths(kubermatic).map((path) =>
      ifPresent(client.call<WebhookConfiguration>("GET", path, { timeoutMs: CALL_TIMEOUT_MS })),
    ),
  );
  return configurations
    .flatMap((configuration) => configuration?.webhooks ?? [])
    .every(({ clientConfig }) => {
      const bundle = salvageCertificates(Buffer.from(clientConfig.caBundle ?? "", "base64").toString());
      return roots.every((root) => bundle.some((trusted) => sameCertificate(root, trusted)));
    });
}
