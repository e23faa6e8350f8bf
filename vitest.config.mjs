import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["{test,bench}/**/*.test.ts"],
    // Many tests start real servers: these bounds only end a hang, they assert no speed.
    testTimeout: 120_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 60_000, interval: 50 } },
    maxWorkers: 2,
  },
});
