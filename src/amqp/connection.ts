import type { Socket } from 'node:net';
import { type Channel, type ChannelModel, type ConfirmChannel, connect } from 'amqplib';
import { CannotRunError, messageOf } from '../model/errors.js';
import { describeEndpoint, type Endpoint } from './endpoint.js';

export interface ConnectOptions {
  /** Seconds; 0 turns heartbeats off. */
  heartbeat?: number;
  timeoutMs?: number;
}

/** An amqplib connection that never throws from an event, writes once a tick, and can always be ended. */
export class Connection {
  /** Resolves, with the cause, when the connection is gone. */
  readonly closed: Promise<string>;
  isOpen = true;
  /** The broker's reason, while an alarm blocks this connection. */
  blocked: string | undefined;
  private readonly socket: Socket;

  private constructor(readonly model: ChannelModel) {
    this.socket = (model.connection as unknown as { stream: Socket }).stream;
    writeOncePerTick(this.socket);
    model.on('error', () => {});
    model.on('blocked', (reason: string) => (this.blocked = reason));
    model.on('unblocked', () => (this.blocked = undefined));
    this.closed = new Promise((resolve) =>
      model.once('close', (error?: Error) => {
        this.isOpen = false;
        // After a heartbeat timeout the socket would linger.
        if (error) setImmediate(() => this.socket.destroy());
        resolve(error?.message ?? 'closed');
      }),
    );
  }

  static async open(
    endpoint: Endpoint,
    { heartbeat = 30, timeoutMs = 10_000 }: ConnectOptions = {},
  ): Promise<Connection> {
    const { host, port, username, password, vhost, tls } = endpoint;
    const protocol = tls ? 'amqps' : 'amqp';
    const address = { protocol, hostname: host, port, username, password, vhost: encodeURIComponent(vhost), heartbeat };
    try {
      const socket = { ...tls, noDelay: true, timeout: timeoutMs, writableHighWaterMark: 1 << 18 };
      return new Connection(await connect(address, socket));
    } catch (error) {
      const cause = explain(messageOf(error), endpoint);
      throw new CannotRunError(
        'broker-unreachable',
        `Cannot use the broker at ${describeEndpoint(endpoint)}: ${cause}`,
      );
    }
  }

  /** Connects to the first node that answers. */
  static async openAny([first, ...others]: Endpoint[], options?: ConnectOptions): Promise<Connection> {
    return Connection.open(first!, options).catch((error: unknown) => {
      if (others.length === 0) throw error;
      return Connection.openAny(others, options);
    });
  }

  get version(): string {
    return this.model.connection.serverProperties.version;
  }

  async channel(): Promise<Channel> {
    return (await this.model.createChannel()).on('error', () => {});
  }

  async confirmChannel(): Promise<ConfirmChannel> {
    return (await this.model.createConfirmChannel()).on('error', () => {});
  }

  /** This overtakes acks and publishes that are still queued: close their channel first. */
  async close(): Promise<void> {
    const impatient = setTimeout(() => this.destroy(), 2000);
    this.model.close().catch(() => {});
    await this.closed;
    clearTimeout(impatient);
  }

  /** Ends it at once. Calls that wait for the broker reject. */
  destroy(): void {
    this.socket.destroy(new Error('connection given up'));
  }
}

/** Runs `work` on a connection of its own, and gives up on a broker that does not answer, as amqplib would not. */
export async function withConnection<T>(
  endpoints: Endpoint[],
  work: (connection: Connection) => Promise<T>,
  timeoutMs = 30_000,
): Promise<T> {
  const connection = await Connection.openAny(endpoints, { timeoutMs: Math.min(timeoutMs, 10_000) });
  const impatient = setTimeout(() => connection.destroy(), timeoutMs);
  try {
    return await work(connection);
  } finally {
    clearTimeout(impatient);
    await connection.close();
  }
}

/** amqplib makes a system call for each message, which costs as much as all the rest of a publish. */
function writeOncePerTick(socket: Socket): void {
  const write = socket.write.bind(socket);
  const uncork = (): void => socket.uncork();
  socket.write = (chunk: Uint8Array | string): boolean => {
    if (socket.writableCorked === 0) {
      socket.cork();
      process.nextTick(uncork);
    }
    return write(chunk);
  };
}

function explain(message: string, { username, vhost, tls }: Endpoint): string {
  if (message.includes('ECONNREFUSED')) return 'the connection was refused. Is it running, and on that port?';
  if (/ENOTFOUND|EAI_AGAIN/.test(message)) return 'the host name is unknown.';
  if (message.includes('ETIMEDOUT')) return 'it did not answer in time.';
  if (/ACCESS.REFUSED/.test(message)) return `it refused the login of "${username}". Check the user and the password.`;
  if (message.includes('Expected ConnectionOpenOk')) {
    return `the vhost "${vhost}" does not exist, or "${username}" may not use it.`;
  }
  if (message.includes('wrong version number')) return 'that port does not speak TLS. Use amqp:// for it.';
  if (tls && /certificate/i.test(message)) return `${message.trim()}. Check --tls-ca, --tls-cert and --tls-key.`;
  return message;
}
