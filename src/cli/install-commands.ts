import type { Command } from "commander";

export const installCommands: readonly Command[] = [];
