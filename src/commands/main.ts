#!/usr/bin/env node
import { tuneCollector } from "../gateway/collector.ts";
import { holdSignals } from "./signals.ts";

// Before the rest is loaded, which takes long enough for a signal to come, and for V8 to plan its collections.
if (process.argv[2] === "serve") {
  void holdSignals();
  tuneCollector();
}
await import("./program.ts");
