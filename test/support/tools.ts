import { findTool, howToGet } from "../../scripts/tools.mjs";

/** For `test.skipIf(!hasTool("promtool"))`. `npm test` warns of what is missing, and fails if CI is set. */
export const hasTool = (name: string) => findTool(name) !== undefined;

/** The path of etcd, kube-apiserver, kube-controller-manager, kubectl, helm or promtool. */
export function toolPath(name: string): string {
  const path = findTool(name);
  if (!path) throw new Error(`Run \`npm test\` once to set up. ${howToGet([name])}`);
  return path;
}
