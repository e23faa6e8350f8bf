// Made-up reviews, with their keys in the API server's order. V8 throws compiled code away when it first meets a new
// shape or branch, so between them they take the turns that real ones do.

const WHEN = "2025-01-01T00:00:00Z";
const uidOf = (serial: number) => `00000000-0000-4000-8000-${String(serial).padStart(12, "0")}`;

/** Spreads the choices evenly over the samples. */
const every = (period: number, serial: number) => serial % period === 0;

function containerOf(name: string, serial: number) {
  const env = [
    { name: "GREETING", value: every(4, serial) ? 'say "grüezi"\n' : "hello" },
    { name: "CONFIG", value: '{"level":"info"}' },
    { name: "DATABASE", value: "postgres://made:up@db.invalid/?password=none" },
    { name: "SCRIPT", value: "login --token 'made up' && echo secret: none" },
    { name: "API_TOKEN", value: "made-up" },
    { name: "API_KEY", value: "made up\nover two long lines" },
    { name: "OWNER", value: "nobody@example.com" },
    { name: "PASSWORD", valueFrom: { secretKeyRef: { name, key: "password" } } },
  ];
  return {
    name,
    image: `registry.invalid/${name}:${serial}`,
    ...(every(3, serial) && { args: ["--port=8080", "--token", "made-up", "x".repeat(400 * serial)] }),
    ...(every(2, serial) && { ports: [{ containerPort: 8080, protocol: "TCP" }], env }),
    resources: every(5, serial) ? {} : { limits: { cpu: "1", memory: "1Gi" }, requests: { memory: "1Gi" } },
    volumeMounts: [{ name: "token", readOnly: true, mountPath: "/var/run/secrets/kubernetes.io/serviceaccount" }],
    imagePullPolicy: "IfNotPresent",
    ...(every(4, serial) && {
      securityContext: { capabilities: { drop: ["ALL"] }, privileged: false, runAsUser: 1000 },
    }),
  };
}

function podOf(serial: number, isStored: boolean) {
  const name = `app-${serial}`;
  const fieldsV1 = { "f:spec": { "f:containers": { [`k:{"name":"${name}"}`]: { ".": {}, "f:image": {} } } } };
  const owner = { apiVersion: "apps/v1", kind: "ReplicaSet", name, uid: uidOf(serial), controller: true };
  return {
    kind: "Pod",
    apiVersion: "v1",
    metadata: {
      name,
      ...(!every(7, serial) && { generateName: "app-" }),
      namespace: "default",
      uid: uidOf(serial),
      ...(isStored && { resourceVersion: "1" }),
      generation: 1,
      creationTimestamp: WHEN,
      labels: { "app.kubernetes.io/name": name, [`example.com/${serial % 3}`]: "" },
      ...(every(3, serial) && {
        annotations: { "example.com/note": "made up", "example.com/é": "", "example.com/applied": "{}" },
      }),
      ...(!every(7, serial) && { ownerReferences: [{ ...owner, blockOwnerDeletion: true }] }),
      managedFields: [
        { manager: "rehearsal", operation: "Update", apiVersion: "v1", time: WHEN, fieldsType: "FieldsV1", fieldsV1 },
      ],
    },
    spec: {
      volumes: [
        { name: "token", projected: { sources: [{ serviceAccountToken: { path: "token" } }], defaultMode: 420 } },
      ],
      ...(every(6, serial) && { initContainers: [containerOf("setup", serial + 1)] }),
      containers: Array.from({ length: 1 + (serial % 3) }, (_, at) =>
        containerOf(`${serial % 7 < 2 ? "odd" : name}-${at}`, serial + at),
      ),
      tolerations: [{ key: "example.com/spot", operator: "Equal", value: "true" }],
      restartPolicy: "Always",
      terminationGracePeriodSeconds: 30,
      serviceAccountName: "default",
      securityContext: every(2, serial) ? {} : { supplementalGroups: [1, 2], runAsNonRoot: true },
      ...(every(8, serial) && { imagePullSecrets: [] }),
      priority: every(9, serial) ? -1 : 0,
      enableServiceLinks: true,
    },
    status: { phase: "Pending", conditions: [{ type: "Ready", status: "False", lastProbeTime: null }] },
  };
}

/** Each round brings a part that no policy has read before. */
export function sampleReview(serial: number, round: number): string {
  const isUpdate = every(4, serial + 1);
  const object = { ...podOf(serial, isUpdate), ...(every(13, serial) && { rehearsal: { [round]: ["new"] } }) };
  const kind = { group: "", version: "v1", kind: "Pod" };
  const resource = { group: "", version: "v1", resource: "pods" };
  const request = {
    uid: uidOf(serial),
    kind,
    resource,
    requestKind: kind,
    requestResource: resource,
    ...(!every(11, serial) && { name: object.metadata.name }),
    namespace: object.metadata.namespace,
    operation: isUpdate ? "UPDATE" : "CREATE",
    userInfo: {
      username: "rehearsal",
      ...(every(2, serial) && { uid: uidOf(serial) }),
      groups: ["system:serviceaccounts", "system:authenticated"],
      ...(every(6, serial) && { extra: { "example.com/id": ["1"] } }),
    },
    object,
    oldObject: isUpdate ? object : null,
    dryRun: false,
    options: { kind: isUpdate ? "UpdateOptions" : "CreateOptions", apiVersion: "meta.k8s.io/v1" },
  };
  const review = JSON.stringify({ kind: "AdmissionReview", apiVersion: "admission.k8s.io/v1", request });
  return every(2, serial) ? `${review}\n` : review;
}
