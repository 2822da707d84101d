import { connect, createServer } from 'node:net';
import { pipeline } from 'node:stream';
import { DelayLine } from '../system/delay-line.js';
import { listen } from '../system/ports.js';

const { ms, targets } = JSON.parse(process.argv[2]!) as { ms: number; targets: { host: string; port: number }[] };

const ports = targets.map((target) =>
  listen(
    createServer({ noDelay: true }, (client) => {
      // The whole delay is on the way back: one timer errs less than two, and confirms take little room.
      pipeline(client, connect({ ...target, noDelay: true }), new DelayLine(() => ms), client, () => client.destroy());
    }),
  ),
);
process.send!(await Promise.all(ports));
