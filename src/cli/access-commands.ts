import type { Command } from "commander";
import { namespacesCommand } from "./namespaces.ts";
import { whoCanCommand } from "./who-can.ts";

export const accessCommands: readonly Command[] = [whoCanCommand, namespacesCommand];
