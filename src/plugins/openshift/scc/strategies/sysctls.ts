import type { Scc } from "../constraints.ts";

/** Those that Kubernetes holds to affect no other pod. */
const SAFE_SYSCTLS = new Set([
  "kernel.shm_rmid_forced",
  "net.ipv4.ip_local_port_range",
  "net.ipv4.ip_local_reserved_ports",
  "net.ipv4.ip_unprivileged_port_start",
  "net.ipv4.ping_group_range",
  "net.ipv4.tcp_fin_timeout",
  "net.ipv4.tcp_keepalive_intvl",
  "net.ipv4.tcp_keepalive_probes",
  "net.ipv4.tcp_keepalive_time",
  "net.ipv4.tcp_rmem",
  "net.ipv4.tcp_syncookies",
  "net.ipv4.tcp_wmem",
]);

export function allowsSysctl({ forbiddenSysctls, allowedUnsafeSysctls }: Scc, name: string): boolean {
  const matches = (pattern: string) =>
    pattern.endsWith("*") ? name.startsWith(pattern.slice(0, -1)) : name === pattern;
  if (forbiddenSysctls?.some(matches)) return false;
  return SAFE_SYSCTLS.has(name) || (allowedUnsafeSysctls?.some(matches) ?? false);
}
