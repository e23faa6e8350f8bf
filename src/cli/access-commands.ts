import type { Command } from "commander";

export const accessCommands: readonly Command[] = [];
