import type { Command } from "commander";
import { manifestsCommand } from "./manifests.ts";
import { unregisterCommand } from "./unregister.ts";

export const installCommands: readonly Command[] = [manifestsCommand, unregisterCommand];
