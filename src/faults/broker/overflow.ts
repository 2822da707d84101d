import { hasLengthLimit } from '../../model/topology.js';
import { count } from '../../schema/values.js';
import { defineFault } from '../fault.js';
import { squeeze } from '../tools/squeeze.js';

export const overflow = defineFault({
  name: 'overflow',
  where: 'broker',
  summary:
    'Work queues that have a length limit are driven to it: the limit is lowered, and their consumers get nothing until it heals.',
  options: { length: count.default(5).describe('The lowered limit.') },
  forMs: 1000,
  parks: true,
  withinVhost: true,
  needs: () => ['sandbox'],
  inject: (injection, { length }) =>
    squeeze(injection, {
      what: 'a length limit',
      has: hasLengthLimit,
      lowered: { 'max-length': length },
      describe: (queues) => `let ${queues} fill up to a limit of ${length}`,
      reached: ({ ready }) => ready >= length,
    }),
});
