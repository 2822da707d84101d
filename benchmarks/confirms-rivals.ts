import { randomBytes } from 'node:crypto';
import type { Socket } from 'node:net';
import { type ChannelModel, type ConfirmChannel, connect } from 'amqplib';
import { encodeFrame, FRAME, frameEnd, METHOD, methodCommand } from '../src/amqp/frames.js';
import { uniqueName } from '../src/system/scratch.js';

export const WINDOW = 1000;
export const BATCH = 100;
const OPTIONS = { persistent: true, mandatory: true };

export interface Job {
  mode: 'single' | 'batch' | 'async';
  queueType: 'quorum' | 'classic';
  size: number;
  messages: number;
}

export interface Speed {
  perSecond: number;
  cpuUsPerMessage: number;
}

interface Stage {
  model: ChannelModel;
  channel: ConfirmChannel;
  queue: string;
  body: Buffer;
}

/** What a team would write from amqplib's manual. */
export function plainLoop(url: string, job: Job): Promise<Speed> {
  return timed(url, job, async ({ channel, queue, body }) => {
    let unconfirmed = 0;
    let wake: (() => void) | undefined;
    const confirmed = (): void => {
      unconfirmed--;
      wake?.();
      wake = undefined;
    };
    for (let sent = 1; sent <= job.messages; sent++) {
      if (job.mode === 'batch') {
        channel.sendToQueue(queue, body, OPTIONS);
        if (sent % BATCH === 0) await channel.waitForConfirms();
      } else {
        channel.sendToQueue(queue, body, OPTIONS, confirmed);
        if (++unconfirmed >= (job.mode === 'single' ? 1 : WINDOW)) await new Promise<void>((go) => (wake = go));
      }
    }
    await channel.waitForConfirms();
  });
}

/** The ceiling for async: frames that were encoded once, on a socket that amqplib has only opened. */
export function bareSocket(url: string, job: Job): Promise<Speed> {
  return timed(url, job, async ({ model, queue, body }) => {
    const socket = (model.connection as unknown as { stream: Socket }).stream;
    const message = encodePublish(queue, body);
    const perBlock = Math.ceil((1 << 18) / message.length);
    const block = Buffer.concat(Array<Buffer>(perBlock).fill(message));
    let sent = 0;
    let confirmed = 0;
    let unread: Buffer = Buffer.alloc(0);
    const fill = (): void => {
      for (let count; (count = Math.min(perBlock, confirmed + WINDOW - sent, job.messages - sent)) > 0; sent += count) {
        socket.write(block.subarray(0, count * message.length));
      }
    };
    await new Promise<void>((resolve, reject) => {
      socket.removeAllListeners('readable').on('data', (chunk: Buffer) => {
        unread = Buffer.concat([unread, chunk]);
        for (
          ;
          unread.length >= 8 && frameEnd(unread, 0) <= unread.length;
          unread = unread.subarray(frameEnd(unread, 0))
        ) {
          if (unread[0] === FRAME.heartbeat) continue;
          if (unread.readUInt32BE(7) !== METHOD.ack) return reject(new Error('The broker refused a message.'));
          confirmed = Math.max(confirmed, unread.readUInt32BE(15));
        }
        if (confirmed === job.messages) resolve();
        else fill();
      });
      socket.resume();
      fill();
    });
  });
}

function encodePublish(queue: string, body: Buffer): Buffer {
  const mandatory = 1;
  const fields = Buffer.from([0, 0, 0, queue.length, ...Buffer.from(queue), mandatory]);
  // Class 60, the body's size, and the properties that the others send: no headers, and delivery mode 2.
  const header = Buffer.from('003c0000' + body.length.toString(16).padStart(16, '0') + '30000000000002', 'hex');
  const { buffer: method } = methodCommand(1, METHOD.publish, fields);
  return Buffer.concat([method, encodeFrame(FRAME.header, 1, header), encodeFrame(FRAME.body, 1, body)]);
}

async function timed(url: string, job: Job, publish: (stage: Stage) => Promise<void>): Promise<Speed> {
  const [admin, model] = [await connect(url, { noDelay: true }), await connect(url, { noDelay: true })];
  const adminChannel = await admin.createChannel();
  const queue = `relcheck.rival.${uniqueName()}`;
  await adminChannel.assertQueue(queue, { arguments: { 'x-queue-type': job.queueType } });
  const stage = { model, channel: await model.createConfirmChannel(), queue, body: randomBytes(job.size) };
  const [startedAt, cpuBefore] = [performance.now(), process.cpuUsage()];
  await publish(stage);
  const [elapsedMs, { user, system }] = [performance.now() - startedAt, process.cpuUsage(cpuBefore)];
  await adminChannel.deleteQueue(queue);
  await admin.close();
  // The bare socket has taken amqplib's reader away, so a close would never see its answer.
  (model.on('error', () => {}).connection as unknown as { stream: Socket }).stream.destroy(new Error('done'));
  return { perSecond: (1000 * job.messages) / elapsedMs, cpuUsPerMessage: (user + system) / job.messages };
}
