import { defineConfig } from 'vitest/config';

// Most tests start real brokers, so the limits are far above what a test takes, and only end a hang.
const shared = { testTimeout: 300_000, hookTimeout: 600_000 };

export default defineConfig({
  test: {
    maxWorkers: 3,
    projects: [
      { test: { ...shared, name: 'quick', include: ['test/**/*.test.ts'], exclude: ['test/full/**'] } },
      { test: { ...shared, name: 'full', include: ['test/full/**/*.test.ts'] } },
    ],
  },
});
