// Seeded pods that the API server's validation accepts. Each starts harmless and gets a few twists, good or bad.
import fc from "fast-check";

const APP_ARMOR = "container.apparmor.security.beta.kubernetes.io/";
const words = (text) => text.trim().split(/\s+/);

const CAPABILITIES = words(`AUDIT_WRITE CHOWN DAC_OVERRIDE FOWNER FSETID KILL MKNOD NET_BIND_SERVICE NET_BIND_SERVICE
  SETFCAP SETGID SETPCAP SETUID SYS_CHROOT NET_RAW NET_ADMIN SYS_ADMIN CAP_SYS_ADMIN CAP_CHOWN chown ALL`);
const SYSCTLS = words(`kernel.shm_rmid_forced net.ipv4.ip_local_port_range net.ipv4.ip_local_reserved_ports
  net.ipv4.ip_unprivileged_port_start net.ipv4.ping_group_range net.ipv4.tcp_fin_timeout net.ipv4.tcp_keepalive_intvl
  net.ipv4.tcp_keepalive_probes net.ipv4.tcp_keepalive_time net.ipv4.tcp_rmem net.ipv4.tcp_syncookies net.ipv4.tcp_wmem
  kernel.msgmax kernel.sem net.core.somaxconn net.ipv4.tcp_mem net/ipv4/tcp_syncookies kernel/shm_rmid_forced`);
const SE_LINUX = [
  ...["", ...words("container_t container_init_t container_kvm_t container_engine_t spc_t")].map((type) => ({ type })),
  { user: "system_u" },
  { role: "system_r" },
  { level: "s0:c1,c2" },
];
const PROFILES = [{ type: "RuntimeDefault" }, { type: "Localhost", localhostProfile: "mine" }, { type: "Unconfined" }];
const claim = { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } };
const SOURCES = [
  { configMap: { name: "settings" } },
  { csi: { driver: "csi.example.com" } },
  { downwardAPI: {} },
  { emptyDir: {} },
  { ephemeral: { volumeClaimTemplate: { spec: claim } } },
  { image: { reference: "example.com/data:1" } },
  { persistentVolumeClaim: { claimName: "data" } },
  { projected: { sources: [] } },
  { secret: { secretName: "keys" } },
  { nfs: { server: "nfs.example.com", path: "/data" } },
  { gitRepo: { repository: "https://example.com/repo.git" } },
  { flexVolume: { driver: "example.com/flex" } },
  { gcePersistentDisk: { pdName: "disk" } },
];

const settingsOf = (owner) => (owner.securityContext ??= {});
const containersOf = (spec) => [...spec.initContainers, ...spec.containers];

/** Each gets the pod's parts, one of its containers, and `either`: that container or the spec. */
const ANY_OS = [
  () => {},
  ({ spec, pick }) => spec.volumes.push({ name: `v${spec.volumes.length}`, ...pick(SOURCES) }),
  ({ spec }) => spec.volumes.push({ name: `v${spec.volumes.length}`, hostPath: { path: "/data" } }),
  ({ container, pick }) => (container.ports = [{ containerPort: container.port, hostPort: pick([0, container.port]) }]),
  ({ spec, pick }) => (spec.hostNetwork = pick([true, false])),
  ({ either, pick }) => (settingsOf(either).runAsNonRoot = pick([true, false, undefined])),
  ({ spec, pick }) => {
    const host = pick(["", "probe.example.com", "probe.example.com"]);
    const handler = { [pick(["httpGet", "tcpSocket"])]: { port: 80, host } };
    const [field, container] = [
      pick(words("livenessProbe readinessProbe startupProbe postStart preStop")),
      pick(spec.containers),
    ];
    if (field.endsWith("Probe")) container[field] = handler;
    else container.lifecycle = { [field]: handler };
  },
];

const WINDOWS = [
  ({ spec, pick }) => {
    const hostProcess = pick([true, false]);
    for (const owner of [spec, ...containersOf(spec)]) delete owner.securityContext?.windowsOptions;
    for (const owner of pick([[spec], containersOf(spec)])) settingsOf(owner).windowsOptions = { hostProcess };
  },
];

const LINUX = [
  ({ spec, pick }) => (spec[pick(["hostPID", "hostIPC"])] = pick([true, true, false])),
  ({ spec }) => (spec.hostUsers = false),
  ({ container, pick }) => (settingsOf(container).privileged = pick([true, true, false])),
  ({ container, pick }) => (settingsOf(container).procMount = pick(["Default", "Unmasked", "Unmasked"])),
  ({ container, pick }) => (settingsOf(container).allowPrivilegeEscalation = pick([true, undefined])),
  ({ container, pick }) => ((settingsOf(container).capabilities ??= {}).add = [pick(CAPABILITIES), pick(CAPABILITIES)]),
  ({ container, pick }) => ((settingsOf(container).capabilities ??= {}).add = [pick(CAPABILITIES)]),
  ({ container, pick }) =>
    ((settingsOf(container).capabilities ??= {}).drop = pick([[], ["all"], ["KILL"], ["KILL", "ALL"]])),
  ({ either, pick }) => (settingsOf(either).runAsUser = pick([0, 0, 1000])),
  ({ either, pick }) => (settingsOf(either).seLinuxOptions = pick(SE_LINUX)),
  ({ either, pick }) => (settingsOf(either).seccompProfile = pick([...PROFILES, undefined])),
  ({ either, pick }) => (settingsOf(either).appArmorProfile = pick(PROFILES)),
  ({ spec, pick }) => (settingsOf(spec).sysctls = [{ name: pick(SYSCTLS), value: "1" }]),
  ({ annotations, container, pick }) =>
    (annotations[APP_ARMOR + container.name] = pick(["", "runtime/default", "localhost/mine", "unconfined"])),
  ({ annotations, either, pick }) =>
    (annotations[seccompKey(either)] = pick(["runtime/default", "docker/default", "localhost/mine", "unconfined"])),
];

const seccompKey = ({ name }) =>
  name ? `container.seccomp.security.alpha.kubernetes.io/${name}` : "seccomp.security.alpha.kubernetes.io/pod";

/** Settles the combinations that validation forbids. */
function makeValid(spec, annotations) {
  const containers = containersOf(spec);
  const owners = [spec, ...containers];
  if (owners.some(({ securityContext }) => securityContext?.windowsOptions?.hostProcess)) spec.hostNetwork = true;
  if (containers.some(({ securityContext }) => securityContext?.procMount === "Unmasked")) spec.hostUsers = false;
  if (spec.hostUsers === false) spec.hostNetwork = spec.hostPID = spec.hostIPC = undefined;
  if (spec.hostNetwork || spec.hostIPC) delete spec.securityContext?.sysctls;
  for (const owner of owners) if (owner.securityContext?.seccompProfile) delete annotations[seccompKey(owner)];
  for (const container of containers) {
    const { securityContext: settings, ports, name } = container;
    if (settings?.privileged || settings?.capabilities?.add?.includes("CAP_SYS_ADMIN")) {
      settings.allowPrivilegeEscalation ||= undefined;
    }
    if (settings?.appArmorProfile || spec.securityContext?.appArmorProfile) delete annotations[APP_ARMOR + name];
    if (spec.hostNetwork && ports) ports[0].hostPort = container.port;
    delete container.port;
  }
}

function build(choices) {
  let next = 0;
  const pick = (options) => options[choices[next++] % options.length];
  const os = pick([undefined, undefined, undefined, "linux", "linux", "windows"]);
  const named = (names) => names.map((name) => ({ name, image: "example.com/app:1" }));
  const spec = {
    os: os && { name: os },
    initContainers: named(pick([[], ["setup"]])),
    containers: named(pick([["app"], ["app", "proxy"]])),
    volumes: [],
  };
  const containers = containersOf(spec);
  containers.forEach((container, at) => (container.port = 8000 + at));

  if (pick([true, true, true, false])) {
    for (const owner of pick([[spec], containers])) settingsOf(owner).runAsNonRoot = true;
    if (os !== "windows") {
      for (const owner of pick([[spec], containers])) settingsOf(owner).seccompProfile = { type: "RuntimeDefault" };
      for (const container of containers) {
        Object.assign(settingsOf(container), { allowPrivilegeEscalation: false, capabilities: { drop: ["ALL"] } });
      }
    }
  }
  const annotations = {};
  const twists = [...ANY_OS, ...(os === "windows" ? WINDOWS : LINUX)];
  for (let left = pick([1, 1, 2, 2, 3, 6]); left > 0; left--) {
    const container = pick(containers);
    pick(twists)({ spec, annotations, container, either: pick([spec, container]), pick });
  }
  makeValid(spec, annotations);
  return JSON.parse(JSON.stringify({ apiVersion: "v1", kind: "Pod", metadata: { name: "random", annotations }, spec }));
}

export function randomPods(count, seed) {
  const choices = fc.noBias(fc.array(fc.nat(), { minLength: 64, maxLength: 64 }));
  return fc.sample(choices, { numRuns: count, seed }).map(build);
}
