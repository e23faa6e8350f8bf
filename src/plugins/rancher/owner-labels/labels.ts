// Rancher finds what it made for a global role, and for a global role binding, by these labels.
export const GLOBAL_ROLE_OWNER = "authz.management.cattle.io/gr-owner";
export const GLOBAL_BINDING_OWNER = "authz.management.cattle.io/grb-owner";
