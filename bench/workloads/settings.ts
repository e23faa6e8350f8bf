// ConfigMaps that keep changing, and pods that each name one.
import { type Case, mostly, VARYING } from "../generator/case.ts";
import { creationOf, NAMESPACE, typicalPod } from "./pod.ts";
import { numbered, SPREADS } from "./tenants.ts";

export const CONFIG_MAPS = `/api/v1/namespaces/${NAMESPACE}/configmaps`;

const DATA_BYTES = 2000;

export const settingsName = (number: number) => `settings-${numbered(number)}`;

export const configMap = (name: string, revision: number) =>
  JSON.stringify({ metadata: { name }, data: { text: `revision ${revision}`.padEnd(DATA_BYTES, ".") } });

export function podNaming(settings: string, allowed: boolean): Case {
  const pod = typicalPod();
  pod.metadata.annotations.settings = settings;
  return { name: `a pod that names ${settings}`, review: creationOf(pod), allowed };
}

export function settingsCases(objects: number): Case[] {
  const vary = () => numbered(SPREADS.skewed(objects));
  return mostly({ ...podNaming(`settings-${VARYING}`, true), vary }, podNaming("missing", false));
}
