// The validators of the cluster's smaller configuration resources. All of them are singletons.
import { shape } from "../../../sdk/index.ts";
import { isObject } from "../../../sdk/kube.ts";
import { fault, optionalReference, reference } from "./faults.ts";
import { CONFIG_GROUP, validator } from "./validator.ts";

const MAX_MESSAGE_BYTES = 4096;
const TYPES_WITH_WEBHOOK = ["", "None", "IntegratedOAuth"];

export const webConsole = validator(CONFIG_GROUP, "consoles", shape.object({}));

export const image = validator(CONFIG_GROUP, "images", shape.object({}));

const featureGateShape = shape.object({ spec: shape.object({ featureSet: shape.string }) });

export const featureGate = validator(CONFIG_GROUP, "featuregates", featureGateShape, {
  *faults({ spec }, old) {
    const wasOkd = isObject(old) && isObject(old.spec) && old.spec.featureSet === "OKD";
    if (spec?.featureSet === "OKD" && !wasOkd) yield fault("spec.featureSet", "must not become OKD");
  },
});

const projectShape = shape.object({
  spec: shape.object({ projectRequestMessage: shape.string, projectRequestTemplate: reference }),
});

export const project = validator(CONFIG_GROUP, "projects", projectShape, {
  *faults({ spec }) {
    if (Buffer.byteLength(spec?.projectRequestMessage ?? "") > MAX_MESSAGE_BYTES) {
      yield fault("spec.projectRequestMessage", `must have at most ${MAX_MESSAGE_BYTES} bytes`);
    }
    yield* optionalReference("spec.projectRequestTemplate", spec?.projectRequestTemplate);
  },
});

const schedulerShape = shape.object({ spec: shape.object({ policy: reference }) });

export const scheduler = validator(CONFIG_GROUP, "schedulers", schedulerShape, {
  faults: ({ spec }) => optionalReference("spec.policy", spec?.policy),
});

const authenticationShape = shape.object({
  spec: shape.object({
    type: shape.string,
    oauthMetadata: reference,
    webhookTokenAuthenticator: shape.object({ kubeConfig: reference }),
  }),
  status: shape.object({ integratedOAuthMetadata: reference }),
});

export const authentication = validator(CONFIG_GROUP, "authentications", authenticationShape, {
  *faults({ spec }) {
    yield* optionalReference("spec.oauthMetadata", spec?.oauthMetadata);
    if (!spec?.webhookTokenAuthenticator) return;
    if (!TYPES_WITH_WEBHOOK.includes(spec.type ?? "")) {
      yield fault("spec.webhookTokenAuthenticator", "goes only with the types None and IntegratedOAuth");
    }
    yield* optionalReference("spec.webhookTokenAuthenticator.kubeConfig", spec.webhookTokenAuthenticator.kubeConfig);
  },
  statusFaults: ({ status }) => optionalReference("status.integratedOAuthMetadata", status?.integratedOAuthMetadata),
});
