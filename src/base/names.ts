/** Of both webhook configurations. An audit log tells Sluice's patches from others' by it. */
export const CONFIGURATION_NAME = "sluice";
