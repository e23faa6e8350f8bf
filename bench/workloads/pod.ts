// A Deployment's pod as the ReplicaSet controller creates it, in the review that kube-apiserver sends.
import { isObject } from "../../src/kube/json.ts";

export const NAMESPACE = "storefront";

const OWNER_UID = "7c1d3f52-90ab-4e6f-8a41-5b2e6d0c9f13";
const TOKEN_VOLUME = "kube-api-access-r8w2n";
const LIST_KEYS = ["uid", "mountPath", "containerPort", "name"];

const fieldRef = (fieldPath: string) => ({ fieldRef: { apiVersion: "v1", fieldPath } });

const probe = (path: string) => ({
  httpGet: { path, port: "http", scheme: "HTTP" },
  timeoutSeconds: 1,
  periodSeconds: 10,
  successThreshold: 1,
  failureThreshold: 3,
});

const container = (name: string, image: string, more: object = {}) => ({
  name,
  image,
  resources: { limits: { memory: "384Mi" } as object, requests: { cpu: "150m", memory: "192Mi" } },
  volumeMounts: [{ name: TOKEN_VOLUME, readOnly: true, mountPath: "/var/run/secrets/kubernetes.io/serviceaccount" }],
  terminationMessagePath: "/dev/termination-log",
  terminationMessagePolicy: "File",
  imagePullPolicy: "IfNotPresent",
  securityContext: undefined as object | undefined,
  ...more,
});

const toleration = (key: string) => ({ key, operator: "Exists", effect: "NoExecute", tolerationSeconds: 300 });

/** The `fieldsV1` of a manager that owns all of a value. */
function fieldsOf(value: unknown): object {
  if (isObject(value)) {
    const present = Object.entries(value).filter(([, child]) => child !== undefined);
    return Object.fromEntries(present.map(([key, child]) => [`f:${key}`, fieldsOf(child)]));
  }
  const items = Array.isArray(value) ? value.filter(isObject) : [];
  const key = LIST_KEYS.find((candidate) => items[0]?.[candidate] !== undefined);
  if (!key) return {};
  return Object.fromEntries(items.map((item) => [`k:${JSON.stringify({ [key]: item[key] })}`, fieldsOf(item)]));
}

/** `extraVariables` makes it larger in the way that real pods grow: many small fields, each with its managed field. */
export function typicalPod({ namespace = NAMESPACE, extraVariables = 0 } = {}) {
  const extra = Array.from({ length: extraVariables }, (_, at) => ({ name: `OPTION_${at}`, value: `setting-${at}` }));
  const metadata = {
    generateName: "checkout-5f7c9d8b64-",
    namespace,
    labels: { "app.kubernetes.io/name": "checkout", "pod-template-hash": "5f7c9d8b64" } as Record<string, string>,
    annotations: { "prometheus.io/scrape": "true" } as Record<string, string>,
    ownerReferences: [
      { apiVersion: "apps/v1", kind: "ReplicaSet", name: "checkout-5f7c9d8b64", uid: OWNER_UID, controller: true },
    ],
  };
  const tokenSources = [
    { serviceAccountToken: { expirationSeconds: 3607, path: "token" } },
    { configMap: { name: "kube-root-ca.crt", items: [{ key: "ca.crt", path: "ca.crt" }] } },
    { downwardAPI: { items: [{ path: "namespace", ...fieldRef("metadata.namespace") }] } },
  ];
  const spec = {
    volumes: [{ name: TOKEN_VOLUME, projected: { sources: tokenSources, defaultMode: 420 } }],
    initContainers: undefined as ReturnType<typeof container>[] | undefined,
    containers: [
      container("checkout", "registry.example.com/storefront/checkout:4.18.2", {
        ports: [{ name: "http", containerPort: 8080, protocol: "TCP" }],
        env: [
          { name: "POD_NAME", valueFrom: fieldRef("metadata.name") },
          { name: "PAYMENTS_URL", value: "https://payments.storefront.svc:8443" },
          ...extra,
        ],
        livenessProbe: probe("/livez"),
        readinessProbe: probe("/readyz"),
      }),
      container("log-shipper", "mirror.example.com/observability/shipper:2.7.0"),
    ],
    restartPolicy: "Always",
    terminationGracePeriodSeconds: 30,
    dnsPolicy: "ClusterFirst",
    serviceAccountName: "checkout",
    securityContext: {} as object,
    schedulerName: "default-scheduler",
    tolerations: [toleration("node.kubernetes.io/not-ready"), toleration("node.kubernetes.io/unreachable")],
    priority: 0,
    enableServiceLinks: true,
    preemptionPolicy: "PreemptLowerPriority",
  };
  const manager = { manager: "kube-controller-manager", operation: "Update", apiVersion: "v1" };
  const fields = { time: "2025-03-04T09:12:45Z", fieldsType: "FieldsV1", fieldsV1: fieldsOf({ metadata, spec }) };
  const managedFields = [{ ...manager, ...fields }];
  return { kind: "Pod", apiVersion: "v1", metadata: { ...metadata, managedFields }, spec, status: {} };
}

export type Pod = ReturnType<typeof typicalPod>;

export function creationOf(pod: Pod) {
  const kind = { group: "", version: "v1", kind: "Pod" };
  const resource = { group: "", version: "v1", resource: "pods" };
  const request = {
    uid: "e2b7a6c4-1f08-4d35-b9c7-3a60d4f1852e",
    kind,
    resource,
    requestKind: kind,
    requestResource: resource,
    namespace: pod.metadata.namespace,
    operation: "CREATE",
    userInfo: {
      username: "system:serviceaccount:kube-system:replicaset-controller",
      uid: "48f0c2de-6b17-4a93-8c55-d91e07b3a6f4",
      groups: ["system:serviceaccounts", "system:serviceaccounts:kube-system", "system:authenticated"],
    },
    object: pod,
    oldObject: null,
    dryRun: false,
    options: { kind: "CreateOptions", apiVersion: "meta.k8s.io/v1" },
  };
  return { kind: "AdmissionReview", apiVersion: "admission.k8s.io/v1", request };
}
