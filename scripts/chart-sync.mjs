// `npm run chart:sync`: writes what the built-in plugins declare, and deploy/openshift/, into the chart.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { installAndBuild, ROOT } from "./prepare.mjs";

installAndBuild();
const { chartData } = await import("../dist/src/install/chart-data.js");
for (const [path, text] of Object.entries(await chartData())) writeFileSync(join(ROOT, path), text);
