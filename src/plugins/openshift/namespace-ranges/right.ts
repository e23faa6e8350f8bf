/** What OpenShift's own allocator holds. Whoever has it may choose a namespace's ids. */
export const ALLOCATE = Object.freeze({
  verb: "update",
  group: "security.internal.openshift.io",
  resource: "rangeallocations",
});
