import type { Container, Pod, Settings, Volume } from "./pod.ts";

/** Takes one sentence for each field at fault. It begins with the field's path inside what the hook was given. */
export type Report = (fault: string) => void;

/** One control of the standard. Its hooks only read, and build nothing unless they report. */
export interface Check {
  readonly id: string;
  /** It does not hold for a pod whose `os.name` is `windows`, where the API server forbids its fields. */
  readonly linuxOnly?: boolean;
  readonly pod?: (pod: Pod, report: Report) => void;
  /** Gets the pod's security context, and each container's. */
  readonly settings?: (settings: Settings, report: Report) => void;
  readonly container?: (container: Container, report: Report, pod: Pod) => void;
  readonly volume?: (volume: Volume, report: Report) => void;
  readonly repair?: Repair;
}

/** Fills in what was left unset. It never takes back what the pod's author asked for. */
export interface Repair {
  /** What it does, for the warning. */
  readonly change: string;
  /** Whether the container lacks the setting, and can be given it. */
  readonly suits: (container: Container, pod: Pod) => boolean;
  readonly apply: (securityContext: NonNullable<Container["securityContext"]>) => void;
  /** For a setting that containers inherit, and that a new pod therefore needs only once. */
  readonly applyToPod?: (securityContext: Settings) => void;
}
