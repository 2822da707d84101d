import { Connection } from '../amqp/connection.js';
import type { Workspace } from '../broker/broker.js';
import { CannotRunError } from '../model/errors.js';
import { declareTopology, type Names, namesFor, objectNames } from '../pipeline/topology.js';
import type { Cleanup } from '../system/cleanup.js';
import { askBroker, blockedMessage } from './ask-broker.js';

/** The queues and exchanges of one run of the pipeline, as relcheck sees them. */
export class PipelineQueues {
  private constructor(
    private readonly workspace: Workspace,
    private readonly names: Names,
    /** Throws if the broker has gone, or has blocked publishers. */
    readonly checkBroker: () => void,
  ) {}

  /** The pipeline would declare them too, but it answers a refusal by trying again for ever. */
  static async declare(cleanup: Cleanup, workspace: Workspace, run: string, type: string): Promise<PipelineQueues> {
    const names = namesFor(run);
    workspace.own(objectNames(run));
    await askBroker(workspace, `declare the queue ${names.work}`, (connection) =>
      declareTopology(connection, names, type, (work) => work, true),
    );
    const connection = await Connection.openAny(workspace.endpoints);
    cleanup.defer(() => (connection.blocked === undefined ? connection.close() : connection.destroy()));
    const channel = await connection.channel();
    let trouble: string | undefined;
    channel.on('error', ({ message }: Error) => (trouble = message));
    void connection.closed.then((cause) => (trouble ??= cause));
    return new PipelineQueues(workspace, names, () => {
      if (trouble) throw new CannotRunError('broker-failed', `Lost the broker: ${trouble}`);
      if (connection.blocked !== undefined)
        throw new CannotRunError('broker-blocked', blockedMessage(connection.blocked));
      // Only a connection that publishes is told of an alarm. No queue has this name.
      channel.sendToQueue(`${names.work}.probe`, Buffer.alloc(0));
    });
  }

  consumers(): Promise<number> {
    return askBroker(this.workspace, `look at the queue ${this.names.work}`, async (connection) => {
      return (await (await connection.channel()).checkQueue(this.names.work)).consumerCount;
    });
  }
}
