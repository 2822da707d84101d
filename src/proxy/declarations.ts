import { FieldReader } from '../amqp/fields.js';
import { type Command, METHOD } from '../amqp/frames.js';
import {
  type Binding,
  type ExchangeInfo,
  mergeSettings,
  type QueueInfo,
  type Settings,
  type Topology,
} from '../model/topology.js';

/** The topology as far as the app's own declares show it. On the user's broker it is all that relcheck knows. */
export class Declarations {
  private readonly queues = new Map<string, QueueInfo>();
  private readonly exchanges = new Map<string, ExchangeInfo>();
  private readonly bindings = new Map<string, Binding>();

  /** How many queues that are meant to outlive their client have been seen. */
  lastingQueues = 0;

  get topology(): Topology {
    return {
      queues: [...this.queues.values()],
      exchanges: [...this.exchanges.values()],
      bindings: [...this.bindings.values()],
    };
  }

  add({ queues, exchanges, bindings }: Topology): void {
    for (const queue of queues) this.queues.set(queue.name, queue);
    for (const exchange of exchanges) this.exchanges.set(exchange.name, exchange);
    for (const binding of bindings) this.bindings.set(JSON.stringify(binding), binding);
  }

  /** A queue that the app uses without saying what it is like. */
  mention(name: string): void {
    if (this.queues.has(name) || name.startsWith('amq.rabbitmq.reply-to')) return;
    this.queues.set(name, { name, type: 'unknown', durable: true, temporary: false, settings: {} });
  }

  /** `queueName` stands in where the command names no queue. */
  read(command: Command, queueName: string): void {
    const fields = FieldReader.argumentsOf(command).skip(2);
    const name = fields.shortString() || queueName;
    if (command.method === METHOD.queueDeclare) {
      const flags = fields.octet();
      if (flags & 1) return this.mention(name);
      const settings = mergeSettings({}, plainValues(fields.table()));
      const type = String(settings['queue-type'] ?? 'unknown');
      if (!this.queues.has(name) && !(flags & 12)) this.lastingQueues++;
      this.queues.set(name, { name, type, durable: (flags & 2) !== 0, temporary: (flags & 12) !== 0, settings });
    } else if (command.method === METHOD.exchangeDeclare) {
      const type = fields.shortString();
      if (fields.octet() & 1) return;
      this.exchanges.set(name, { name, type, alternate: fields.table()['alternate-exchange'] as string | undefined });
    } else {
      const destinationType = command.method === METHOD.queueBind ? 'queue' : 'exchange';
      const route = {
        source: fields.shortString(),
        routingKey: fields.shortString(),
        arguments: plainValues(fields.skip(1).table()),
      };
      this.add({ queues: [], exchanges: [], bindings: [{ ...route, destination: name, destinationType }] });
      if (destinationType === 'queue') this.mention(name);
    }
  }
}

function plainValues(table: Settings): Settings {
  return Object.fromEntries(
    Object.entries(table).filter(([, value]) => typeof value === 'string' || typeof value === 'number'),
  );
}
