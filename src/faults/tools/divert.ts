import type { Channel } from 'amqplib';
import { withConnection } from '../../amqp/connection.js';
import { FieldReader, shortString } from '../../amqp/fields.js';
import { type Command, hasContent, METHOD, withArguments } from '../../amqp/frames.js';
import { PRIVATE_PREFIX } from '../../model/topology.js';
import type { Packet } from '../../proxy/link.js';
import { idsOf } from '../../proxy/reading.js';
import { uniqueName } from '../../system/scratch.js';
import type { Injection } from '../fault.js';

/** A reader that stands at the exchange's name in a publish, a return or a delivery. */
function atExchange(command: Command): FieldReader {
  const fields = FieldReader.argumentsOf(command);
  if (command.method === METHOD.publish) return fields.skip(2);
  if (command.method === METHOD.return) return fields.skip(2).skipShortString();
  return (command.method === METHOD.deliver ? fields.skipShortString() : fields).skip(9);
}

export function exchangeOf({ command }: Packet): string {
  return atExchange(command).shortString();
}

export function withExchange(packet: Packet, exchange: string): Packet {
  const fields = atExchange(packet.command);
  return {
    ...packet,
    command: withArguments(packet.command, fields.at, fields.skipShortString().at, shortString(exchange)),
  };
}

/**
 * Sends the triggering publish, and the next few to the same exchange, to a private exchange that `declare` makes.
 * The broker then answers for itself, so its sequence numbers stay in step with the client's.
 */
export async function divert(
  injection: Injection,
  count: number,
  declare: (channel: Channel, name: string) => Promise<unknown>,
): Promise<void> {
  const { proxy, workspace } = injection;
  const first = injection.packet!;
  const original = exchangeOf(first);
  const name = PRIVATE_PREFIX + uniqueName();
  const diverted = new Set<number>();
  const rerouted = (packet: Packet): Packet => {
    const [id] = packet.command.method === METHOD.publish ? idsOf(packet) : [];
    const wanted = diverted.size < count && id !== undefined && !diverted.has(id) && injection.covers(packet.link);
    if (!wanted || exchangeOf(packet) !== original) return packet;
    diverted.add(id);
    injection.hit([id]);
    return withExchange(packet, name);
  };
  // Holding the links does not stop frames that another fault has delayed, and those must not overtake the first.
  let untilDeclared: (() => void)[] | undefined = [];
  injection.intercept((packet, pass) => {
    if (!packet.toBroker) {
      const isOurs = hasContent(packet.command.method) && exchangeOf(packet) === name;
      return pass(isOurs ? withExchange(packet, original) : packet);
    }
    const outgoing = rerouted(packet);
    if (untilDeclared) untilDeclared.push(() => pass(outgoing));
    else pass(outgoing);
  }, 'lasting');
  await proxy.holdWhile(async () => {
    workspace.own({ queues: [name], exchanges: [name] });
    await withConnection(await injection.liveEndpoints(), async (connection) =>
      declare(await connection.channel(), name),
    );
    for (const send of untilDeclared!) send();
    untilDeclared = undefined;
  });
}
