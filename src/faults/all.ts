import { dependencyOutage } from './app/dependency-outage.js';
import { killProcess } from './app/kill-process.js';
import { redrive } from './app/redrive.js';
import { resend } from './app/resend.js';
import { alarm } from './broker/alarm.js';
import { expire } from './broker/expire.js';
import { killBroker } from './broker/kill-broker.js';
import { overflow } from './broker/overflow.js';
import { partition } from './broker/partition.js';
import { pauseBroker } from './broker/pause-broker.js';
import { powerLoss } from './broker/power-loss.js';
import { restartBroker } from './broker/restart-broker.js';
import { unbind } from './broker/unbind.js';
import type { Fault } from './fault.js';
import { blackhole } from './wire/blackhole.js';
import { cancelConsumer } from './wire/cancel-consumer.js';
import { closeChannel } from './wire/close-channel.js';
import { cut } from './wire/cut.js';
import { delayConfirms } from './wire/delay-confirms.js';
import { latency } from './wire/latency.js';
import { loseAck, loseConfirm, loseDelivery, losePublish } from './wire/lose.js';
import { nack } from './wire/nack.js';
import { outage } from './wire/outage.js';
import { poison } from './wire/poison.js';
import { reorderConfirms } from './wire/reorder-confirms.js';
import { unroutable } from './wire/unroutable.js';

export const FAULTS: Fault[] = [
  losePublish,
  loseConfirm,
  loseDelivery,
  loseAck,
  delayConfirms,
  reorderConfirms,
  nack,
  unroutable,
  closeChannel,
  cancelConsumer,
  cut,
  outage,
  blackhole,
  latency,
  poison,
  killBroker,
  restartBroker,
  pauseBroker,
  alarm,
  unbind,
  overflow,
  expire,
  partition,
  powerLoss,
  killProcess,
  dependencyOutage,
  redrive,
  resend,
];
