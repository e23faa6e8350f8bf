// The part of `npm run build` that follows tsc.
import { chmodSync, mkdirSync, writeFileSync } from "node:fs";
import { configJsonSchema } from "../dist/src/plan/config/json-schema.js";

mkdirSync("schema", { recursive: true });
writeFileSync("schema/config.schema.json", `${JSON.stringify(configJsonSchema(), null, 2)}\n`);

// npm sets this when it links the bin, but a rebuild makes a new file.
chmodSync("dist/src/commands/main.js", 0o755);

// tsc writes its output even when it fails, so only this proves a build.
writeFileSync("dist/.built", "");
