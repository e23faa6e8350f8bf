// conda-forge's prometheus leaves promtool out, so it comes from the PATH or from the Debian package.
import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, rmSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

const DIR = fileURLToPath(new URL("../.tools/promtool", import.meta.url));

export const PROMTOOL_DIRS = [join(DIR, "usr/bin"), ...(process.env.PATH ?? "").split(delimiter)];

export const PROMTOOL_HELP =
  "promtool comes with Prometheus: put it on the PATH or, on Debian and Ubuntu, run apt-get update.";

/** Unpacks and does not install, which needs no root and starts no service. */
export function unpackPromtool() {
  const inDir = { cwd: DIR, stdio: ["ignore", 2, 2] };
  // Newer releases give promtool a package of its own.
  const name = ["promtool", "prometheus"].find((it) => spawnSync("apt-cache", ["show", it]).stdout?.length > 0);
  if (!name) return;
  console.error(`Unpacking the Debian package ${name} into ${DIR}`);
  rmSync(DIR, { recursive: true, force: true });
  mkdirSync(DIR, { recursive: true });
  if (spawnSync("apt-get", ["download", "-qq", name], inDir).status !== 0) return;
  for (const archive of readdirSync(DIR)) {
    spawnSync("dpkg-deb", ["--extract", archive, "."], inDir);
    rmSync(join(DIR, archive));
  }
}
