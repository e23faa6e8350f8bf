import { findTool, howToGet } from "../../scripts/tools.mjs";

/** The path of etcd, kube-apiserver, kube-controller-manager, kubectl, helm or promtool. */
export function toolPath(name: string): string {
  const path = findTool(name);
  if (!path) throw new Error(`Run \`npm test\` once to set up. ${howToGet([name])}`);
  return path;
}
