import { accessSync, constants, mkdirSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { Flags } from '@oclif/core';
import { parseDuration } from '../model/duration.js';

/** In milliseconds. */
export function parseTime(text: string): number {
  const ms = parseDuration(text);
  if (ms === undefined) throw new Error(`Expected a duration with a unit, such as 500ms, 10s or 2m, not "${text}"`);
  return ms;
}

export const durationFlag = Flags.custom<number>({ helpValue: 'DURATION', parse: async (text) => parseTime(text) });

export const jsonFlag = { json: Flags.boolean({ summary: 'Print one JSON object on stdout, and nothing else.' }) };

/** Checked at once, so that a long run does not end in a file that cannot be written. */
export function ensureWritable(path: string): void {
  const existing = statSync(path, { throwIfNoEntry: false });
  if (path === '' || path.endsWith('/') || existing?.isDirectory())
    throw new Error(`Expected the path of a file, not "${path}"`);
  mkdirSync(dirname(path), { recursive: true });
  accessSync(existing ? path : dirname(path), constants.W_OK);
}

export const outputFlag = Flags.custom<string>({
  helpValue: 'FILE',
  helpGroup: 'output',
  async parse(path) {
    ensureWritable(path);
    return path;
  },
});

export const pageFlags = {
  html: outputFlag({ summary: 'Also write one self-contained page, with charts.' }),
  markdown: outputFlag({ summary: "Also write a Markdown summary, for a CI job's page." }),
};

export const urlFlags = {
  url: Flags.string({
    summary: 'Your own broker, as amqp:// or amqps://. Repeat it for each node of a cluster. Also RELCHECK_URL.',
    helpValue: 'URL',
    helpGroup: 'broker',
    multiple: true,
    multipleNonGreedy: true,
  }),
  'tls-ca': Flags.file({
    summary: 'CA certificate (PEM) for amqps.',
    helpValue: 'FILE',
    helpGroup: 'broker',
    exists: true,
  }),
  'tls-cert': Flags.file({
    summary: 'Client certificate (PEM) for amqps.',
    helpValue: 'FILE',
    helpGroup: 'broker',
    exists: true,
    dependsOn: ['tls-key'],
  }),
  'tls-key': Flags.file({
    summary: 'Key (PEM) of the client certificate.',
    helpValue: 'FILE',
    helpGroup: 'broker',
    exists: true,
    dependsOn: ['tls-cert'],
  }),
};

export const brokerFlags = {
  ...urlFlags,
  rabbitmq: Flags.string({
    summary: 'Version of the sandbox broker, such as 4.2 or 3.10.8.',
    helpValue: 'VERSION',
    helpGroup: 'broker',
    async parse(text) {
      if (!/^\d+(\.\d+){0,2}$/.test(text)) throw new Error(`Expected a version such as 4.2 or 3.10.8, not "${text}"`);
      return text;
    },
  }),
  'rabbitmq-home': Flags.directory({
    summary: 'A RabbitMQ install to run the sandbox from, such as /usr/lib/rabbitmq.',
    helpValue: 'DIR',
    helpGroup: 'broker',
  }),
  nodes: Flags.integer({
    summary: 'Nodes in the sandbox cluster.',
    helpValue: 'N',
    helpGroup: 'broker',
    min: 1,
    max: 7,
  }),
};
