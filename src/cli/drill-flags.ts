import { isIP } from 'node:net';
import { Flags } from '@oclif/core';
import { MAX_MESSAGES, MAX_SEED } from '../model/limits.js';
import { DEDUP_KINDS, FLAW_NAMES, QUEUE_TYPES } from '../pipeline/settings.js';
import { canListenOn } from '../system/ports.js';
import { brokerFlags, durationFlag, jsonFlag, outputFlag, pageFlags } from './flags.js';

const control = (job: string) =>
  Flags.string({
    summary: `With --url: the shell command that ${job}. Give one, which gets RELCHECK_NODE, or one for each node.`,
    helpValue: 'COMMAND',
    helpGroup: 'broker',
    multiple: true,
    multipleNonGreedy: true,
  });

export const appFlag = {
  app: Flags.string({
    summary: 'The app file, or built-in. By default ./relcheck.yaml if there is one, else the built-in pipeline.',
    helpValue: 'FILE',
  }),
};

export const outFlag = {
  out: Flags.string({ summary: 'Where runs are kept.', helpValue: 'DIR', default: '.relcheck' }),
};

export const pipelineFlags = {
  flaw: Flags.string({
    summary: 'A mistake to build in, for a drill to catch.',
    description: `One of ${FLAW_NAMES.join(', ')}.`,
    helpValue: 'NAME',
    helpGroup: 'built-in pipeline',
  }),
  'queue-type': Flags.option({
    options: QUEUE_TYPES,
    summary: 'Its queues. By default quorum.',
    helpGroup: 'built-in pipeline',
  })(),
  dedup: Flags.option({
    options: DEDUP_KINDS,
    summary: 'How it deduplicates. By default table.',
    helpGroup: 'built-in pipeline',
  })(),
};

export const reportFlags = {
  ...jsonFlag,
  junit: outputFlag({ summary: 'Also write a JUnit XML report.' }),
  ...pageFlags,
};

export const drillFlags = {
  ...appFlag,
  messages: Flags.integer({
    summary: 'How many messages the load creates.',
    helpValue: 'N',
    min: 1,
    max: MAX_MESSAGES,
  }),
  seed: Flags.integer({ summary: 'Gives the same fault schedule again.', helpValue: 'N', min: 0, max: MAX_SEED }),
  settle: durationFlag({ summary: "How long a run may make no progress. By default the app file's." }),
  shard: Flags.custom<{ index: number; count: number }>({
    summary: 'Do only this part of the work, such as 2/8.',
    helpValue: 'I/N',
    async parse(text) {
      const [index = 0, count = 0] = /^(\d+)\/(\d+)$/.exec(text)?.slice(1).map(Number) ?? [];
      if (index < 1 || index > count)
        throw new Error(`Expected a part and a number of parts, from 1/N to N/N, not "${text}"`);
      return { index, count };
    },
  })(),
  listen: Flags.string({
    summary: 'The address that the proxy listens on, for services in containers. By default loopback.',
    helpValue: 'ADDRESS',
    async parse(text) {
      if (isIP(text) !== 0 && (await canListenOn(text))) return text;
      throw new Error(`Expected an IP address of this machine, or 0.0.0.0, not "${text}"`);
    },
  }),
  ...outFlag,
  ...reportFlags,
  ...pipelineFlags,
  ...brokerFlags,
  'kill-cmd': control('kills a node'),
  'stop-cmd': control('stops a node gracefully'),
  'start-cmd': control('starts a node'),
  'pause-cmd': control('freezes a node'),
  'resume-cmd': control('thaws a node'),
};

export const soakFlag = {
  duration: durationFlag({ summary: 'Soak: keep the faults coming under a steady load for this long.' }),
};
