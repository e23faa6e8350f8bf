// `npm run bench:*`: installs and builds, then runs the benchmark that the arguments name.
import { installAndBuild } from "./prepare.mjs";

installAndBuild();
// npm runs scripts in the project's root, but the user's paths start where the command was typed.
process.chdir(process.env.INIT_CWD ?? ".");
await import("../dist/bench/main.js");
