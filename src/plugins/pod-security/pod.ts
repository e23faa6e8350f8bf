// The parts of a pod that the Pod Security Standards govern.
import { shape } from "../../sdk/index.ts";
import { podWith, seLinuxOptions, type ContainerList } from "../../sdk/kube.ts";

const profile = shape.object({ type: shape.string });
const target = shape.object({ host: shape.string });
const handler = shape.object({ httpGet: target, tcpSocket: target });
const source = shape.object({});

/** Both a pod and a container have these. */
const settings = {
  runAsUser: shape.integer,
  runAsNonRoot: shape.boolean,
  seLinuxOptions,
  seccompProfile: profile,
  appArmorProfile: profile,
  windowsOptions: shape.object({ hostProcess: shape.boolean }),
};

export const podShape = podWith(
  {
    os: shape.object({ name: shape.string }),
    hostNetwork: shape.boolean,
    hostPID: shape.boolean,
    hostIPC: shape.boolean,
    securityContext: shape.object({ ...settings, sysctls: shape.list(shape.object({ name: shape.string })) }),
    volumes: shape.list(
      shape.object({
        name: shape.string,
        hostPath: source,
        configMap: source,
        csi: source,
        downwardAPI: source,
        emptyDir: source,
        ephemeral: source,
        image: source,
        persistentVolumeClaim: source,
        projected: source,
        secret: source,
      }),
    ),
  },
  {
    securityContext: shape.object({
      ...settings,
      privileged: shape.boolean,
      allowPrivilegeEscalation: shape.boolean,
      procMount: shape.string,
      capabilities: shape.object({ add: shape.strings, drop: shape.strings }),
    }),
    ports: shape.list(shape.object({ hostPort: shape.integer })),
    livenessProbe: handler,
    readinessProbe: handler,
    startupProbe: handler,
    lifecycle: shape.object({ postStart: handler, preStop: handler }),
  },
);

export type Pod = shape.Infer<typeof podShape>;
export type PodSpec = NonNullable<Pod["spec"]>;
export type Container = NonNullable<PodSpec["containers"]>[number];
export type Volume = NonNullable<PodSpec["volumes"]>[number];
export type Handler = shape.Infer<typeof handler>;
export type Settings = Pick<NonNullable<PodSpec["securityContext"]>, keyof typeof settings>;

/** Stands for an absent list, so that a loop over one allocates nothing. */
export const NONE: readonly never[] = [];

export const quote = (text: string | null | undefined): string => JSON.stringify(text ?? "");

const NOUNS = { initContainers: "init container", containers: "container", ephemeralContainers: "ephemeral container" };

export const describeContainer = (list: ContainerList, { name }: Container): string => `${NOUNS[list]} ${quote(name)}`;

export const runsOnWindows = (pod: Pod): boolean => pod.spec?.os?.name === "windows";
