import { idsOf } from '../../proxy/reading.js';
import { defineFault, Moot } from '../fault.js';

const PATIENCE_MS = 10_000;

export const resend = defineFault({
  name: 'resend',
  where: 'app',
  summary:
    'The `feed` publishes the message again, as a producer does after a lost confirm. The copy is not marked as redelivered.',
  options: {},
  on: ['ack', 'deliver'],
  lacks: (_, { feed }) => (feed ? undefined : 'the app file has no feed; lose-confirm makes your own producer resend'),
  async inject(injection) {
    const [id] = idsOf(injection.packet!);
    const send = id === undefined ? undefined : injection.copyFromFeed?.(id);
    if (!send) throw new Moot('the feed did not make that message');
    injection.strike('the feed sent a message again');
    const impatience = new AbortController();
    void injection.wait(PATIENCE_MS).then(() => impatience.abort());
    if (await send(impatience.signal)) injection.hit([id!]);
  },
});
