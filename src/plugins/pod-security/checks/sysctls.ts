import type { Check } from "../check.ts";
import { NONE, quote } from "../pod.ts";

/** As in Kubernetes, only the spelling with dots counts. */
const SAFE = new Set([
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

export const sysctls: Check = {
  id: "sysctls",
  pod({ spec }, report) {
    for (const { name } of spec?.securityContext?.sysctls ?? NONE) {
      if (!SAFE.has(name ?? "")) report(`securityContext.sysctls must not hold ${quote(name)}`);
    }
  },
};
