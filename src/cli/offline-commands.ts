import type { Command } from "commander";
import { auditCommand } from "./audit.ts";
import { reviewCommand } from "./review.ts";

export const offlineCommands: readonly Command[] = [reviewCommand, auditCommand];
