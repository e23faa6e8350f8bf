import { CONTAINER_LISTS, type ContainerList } from "../../sdk/kube.ts";
import type { Check, Report } from "./check.ts";
import { describeContainer, NONE, quote, runsOnWindows, type Container, type Pod, type Volume } from "./pod.ts";

export interface Violation {
  readonly check: string;
  /** Names the container or volume, and the field. */
  readonly message: string;
}

export type Inspector = (pod: Pod) => readonly Violation[];

/** Sorts the checks by hook once, so that a pod is walked once and meets only the hooks that exist. */
export function inspectorFor(checks: readonly Check[]): Inspector {
  const linux = byHook(checks);
  const windows = byHook(checks.filter(({ linuxOnly }) => !linuxOnly));
  return (pod) => inspect(pod, runsOnWindows(pod) ? windows : linux);
}

function byHook(checks: readonly Check[]) {
  const having = <Name extends "pod" | "settings" | "container" | "volume">(name: Name) =>
    checks.flatMap((check) => {
      const hook = check[name];
      return hook ? [{ id: check.id, hook }] : [];
    });
  return { pod: having("pod"), settings: having("settings"), container: having("container"), volume: having("volume") };
}

function inspect(pod: Pod, hooks: ReturnType<typeof byHook>): readonly Violation[] {
  let violations: Violation[] | undefined;
  // Where the walk stands. It is put into words only when a check reports.
  let check = "";
  let volume: Volume | undefined;
  let list: ContainerList = "containers";
  let container: Container | undefined;
  const report: Report = (fault) => {
    const place = container ? describeContainer(list, container) : volume ? `volume ${quote(volume.name)}` : "pod";
    (violations ??= []).push({ check, message: `${place}: ${fault}` });
  };

  const { spec } = pod;
  for (const { id, hook } of hooks.pod) {
    check = id;
    hook(pod, report);
  }
  for (const { id, hook } of hooks.settings) {
    check = id;
    if (spec?.securityContext) hook(spec.securityContext, report);
  }
  for (volume of spec?.volumes ?? NONE) {
    for (const { id, hook } of hooks.volume) {
      check = id;
      hook(volume, report);
    }
  }
  for (list of CONTAINER_LISTS) {
    for (container of spec?.[list] ?? NONE) {
      for (const { id, hook } of hooks.container) {
        check = id;
        hook(container, report, pod);
      }
      if (!container.securityContext) continue;
      for (const { id, hook } of hooks.settings) {
        check = id;
        hook(container.securityContext, report);
      }
    }
  }
  return violations ?? NONE;
}
