import { text } from '../../schema/values.js';
import { defineFault } from '../fault.js';
import { hitPassing } from '../tools/links.js';

export const dependencyOutage = defineFault({
  name: 'dependency-outage',
  where: 'app',
  summary: "One of the app file's `dependencies` is stopped, and started again when it heals.",
  options: { name: text.default('downstream').describe('Which dependency.') },
  forMs: 1000,
  parks: true,
  probes: ({ dependencies }) =>
    Object.keys(dependencies).flatMap((name) => [
      { settings: { name }, steps: ['deliver'] },
      { settings: { name }, steps: ['deliver'], partner: { fault: 'redrive', at: 'healed' }, odds: 0.5 },
    ]),
  lacks: ({ name }, { dependencies }) =>
    Object.hasOwn(dependencies, name) ? undefined : `the app file has no dependencies.${name}`,
  async inject(injection, { name }) {
    const { stop, start } = injection.app.dependencies[name]!;
    const bringBack = await injection.proxy.holdWhile(async () => {
      const restore = await injection.supervisor.takeAway(name, stop, start);
      injection.strike(`stopped ${name}`);
      hitPassing(injection, ({ step, link }) => step === 'deliver' && injection.covers(link));
      return restore;
    });
    await injection.wait(injection.forMs);
    await bringBack();
  },
});
