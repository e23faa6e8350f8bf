// tsc leaves the output of deleted sources behind, and pbjs does not create its folder.
import { mkdirSync, rmSync } from "node:fs";

rmSync("dist", { recursive: true, force: true });
mkdirSync("dist/proto", { recursive: true });
