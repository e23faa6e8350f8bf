// The Pod Security Standards as ValidatingPolicies that audit, one for each control.
const each = (test: string) => `variables.containers.all(c, ${test})`;
const everywhere = (test: string) => `variables.contexts.all(s, ${test})`;
const context = (field: string, standard: string) => `c.?securityContext.?${field}.orValue(${standard})`;
const ofPod = (field: string, standard: string) => `object.spec.?securityContext.?${field}.orValue(${standard})`;
const list = (names: string) => JSON.stringify(names.split(" "));

const BASELINE_CAPABILITIES = list(
  "AUDIT_WRITE CHOWN DAC_OVERRIDE FOWNER FSETID KILL MKNOD NET_BIND_SERVICE SETFCAP SETGID SETPCAP SETUID SYS_CHROOT",
);
const VOLUMES = list("name configMap csi downwardAPI emptyDir ephemeral persistentVolumeClaim projected secret");
const SYSCTLS = list("kernel.shm_rmid_forced net.ipv4.ip_local_port_range net.ipv4.tcp_syncookies");
const PROFILES = list("RuntimeDefault Localhost");

const CONTROLS = {
  "host-process": everywhere("!s.?windowsOptions.?hostProcess.orValue(false)"),
  "host-namespaces": ["Network", "PID", "IPC"].map((it) => `!object.spec.?host${it}.orValue(false)`).join(" && "),
  privileged: each(`!${context("privileged", "false")}`),
  "baseline-capabilities": each(`${context("capabilities.?add", "[]")}.all(it, it in ${BASELINE_CAPABILITIES})`),
  "host-path": "object.spec.?volumes.orValue([]).all(v, !has(v.hostPath))",
  "host-ports": each("c.?ports.orValue([]).all(p, p.?hostPort.orValue(0) == 0)"),
  "app-armor": everywhere(`s.?appArmorProfile.?type.orValue('Localhost') in ${PROFILES}`),
  "se-linux": everywhere("s.?seLinuxOptions.?user.orValue('') == '' && s.?seLinuxOptions.?role.orValue('') == ''"),
  "proc-mount": each(`${context("procMount", "'Default'")} == 'Default'`),
  "baseline-seccomp": everywhere("s.?seccompProfile.?type.orValue('') != 'Unconfined'"),
  sysctls: `${ofPod("sysctls", "[]")}.all(it, it.name in ${SYSCTLS})`,
  "volume-types": `object.spec.?volumes.orValue([]).all(v, v.all(key, key in ${VOLUMES}))`,
  "privilege-escalation": each(`!${context("allowPrivilegeEscalation", "true")}`),
  "run-as-non-root": each(context("runAsNonRoot", ofPod("runAsNonRoot", "false"))),
  "run-as-user": everywhere("s.?runAsUser.orValue(1) != 0"),
  "restricted-seccomp": each(`${context("seccompProfile.?type", ofPod("seccompProfile.?type", "''"))} in ${PROFILES}`),
  "restricted-capabilities": each(`'ALL' in ${context("capabilities.?drop", "[]")}`),
};

const VARIABLES = {
  containers:
    "object.spec.containers + object.spec.?initContainers.orValue([]) + object.spec.?ephemeralContainers.orValue([])",
  contexts: "variables.containers.map(c, c.?securityContext.orValue({})) + [object.spec.?securityContext.orValue({})]",
};

export const POD_SECURITY_POLICIES = Object.entries(CONTROLS).map(([name, expression]) => ({
  apiVersion: "policies.kyverno.io/v1",
  kind: "ValidatingPolicy",
  metadata: { name, annotations: { "policies.kyverno.io/category": "Pod Security" } },
  spec: {
    validationActions: ["Audit"],
    matchConstraints: {
      resourceRules: [{ apiGroups: [""], apiVersions: ["v1"], operations: ["CREATE", "UPDATE"], resources: ["pods"] }],
    },
    variables: Object.entries(VARIABLES).map(([variable, value]) => ({ name: variable, expression: value })),
    validations: [{ expression, message: `the pod does not meet the control ${name}` }],
  },
}));
