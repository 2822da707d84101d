import { isOwnClient } from '../../model/events.js';
import { channelsOf, type Detector, groupBy } from './suspicion.js';

export const noHeartbeat: Detector = ({ history: { notes, lanes } }) => {
  const used = new Set(lanes.map(({ connection }) => connection));
  const silent = notes
    .filter((note) => note.type === 'connect')
    .filter(({ heartbeat, connection, process }) => heartbeat === 0 && used.has(connection) && !isOwnClient(process));
  return [...groupBy(silent, ({ process }) => process)].map(([process, [first]]) => ({
    code: 'no-heartbeat',
    process,
    message: `${process} turned heartbeats off on connection ${first!.connection}, so it cannot notice a connection that has gone silent.`,
    fix: 'Ask for a heartbeat of 60 seconds or less.',
    leadsTo: ['stalled', 'lost'],
    under: ['blackhole'],
    touches: () => true,
  }));
};

export const channelNotReopened: Detector = ({ history: { notes, lanes, ending } }) => {
  if (ending.reason !== 'no-progress') return [];
  const errors = notes.filter((note) => note.type === 'channel-error').filter(({ process }) => !isOwnClient(process));
  return [...groupBy(errors, ({ process }) => process)].flatMap(([process, own]) => {
    const error = own.at(-1)!;
    const publishing = lanes.filter((lane) => lane.role === 'publish' && lane.process === process);
    const last = publishing.at(-1);
    // A channel's number may be used again, and then it has a second lane.
    const isLast = last?.connection === error.connection && last.channel === error.channel;
    const reused =
      publishing.filter((lane) => JSON.stringify(lane) === JSON.stringify(last)).length >
      own.filter(({ connection, channel }) => connection === error.connection && channel === error.channel).length;
    if (!isLast || reused) return [];
    return {
      code: 'channel-not-reopened',
      process,
      message: `The broker closed ${channelsOf([error])} of ${process} (${error.cause}), and ${process} published nothing more.`,
      fix: 'A channel can close while its connection stays up. Open a new one, and send what was unconfirmed again.',
      leadsTo: ['stalled' as const, 'lost' as const],
      touches: () => true,
    };
  });
};
