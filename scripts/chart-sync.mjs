// `npm run chart:sync`: writes the chart from src/install/, the built-in plugins and deploy/openshift/.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { installAndBuild, ROOT } from "./prepare.mjs";

installAndBuild();
const { chartFiles } = await import("../dist/src/install/chart/files.js");
for (const [path, text] of Object.entries(await chartFiles())) writeFileSync(join(ROOT, path), text);
