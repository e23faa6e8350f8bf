#!/usr/bin/env node
import { holdSignals } from "./signals.ts";

// Before the rest is loaded, which takes long enough for a signal to come.
if (process.argv[2] === "serve") void holdSignals();
await import("./program.ts");
