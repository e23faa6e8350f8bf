import type { ClusterSource } from "../cluster/api.ts";
import type { Logger } from "../base/log.ts";

/** `--state`, or else a live cluster: that of `--kubeconfig`, of `KUBECONFIG` or of the pod. */
export interface SourceFlags {
  readonly state?: string;
  readonly kubeconfig?: string;
}

/** Each branch imports its own code, so that a gateway on files never loads the HTTP client. */
export async function openSource(
  { state, kubeconfig }: SourceFlags,
  log: Logger,
  { isServing = false } = {},
): Promise<ClusterSource> {
  if (state !== undefined) {
    const { loadState, stateSource } = await import("../cluster/state-source.ts");
    return stateSource(await loadState(state));
  }
  const [{ connect }, { liveSource }] = await Promise.all([
    import("../cluster/connect.ts"),
    import("../cluster/live-source.ts"),
  ]);
  return liveSource(await connect({ kubeconfig, log, isServing }), log);
}
