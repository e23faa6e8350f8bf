// Allows every pod, after a fixed amount of computing: the same work however much of a core the worker gets.
import { pbkdf2Sync } from "node:crypto";
import { definePlugin } from "../../src/sdk/index.ts";
import { POD_WRITES } from "./rules.ts";

export const compute = (rounds: number) => void pbkdf2Sync("", "", rounds, 32, "sha256");

export default (config: { rounds: number }) =>
  definePlugin({ rules: POD_WRITES, validate: () => compute(config.rounds) });
