import { isLosslessNumber, parse as parseLossless } from 'lossless-json';
import { bodyOf, headersOf, PROPERTY, propertyAt } from '../amqp/content.js';
import type { Command } from '../amqp/frames.js';
import type { IdSelector } from '../model/id-selector.js';
import { type IdTable, NO_ID } from '../model/id-table.js';

/** Gives the number of a message's id, or NO_ID. */
export type IdReader = (message: Command) => number;

const GARBLE = Buffer.from('\xff\xfe\x00{garbled ', 'latin1');

/** No parser takes this body. It names its message, so that a copy which the app parks can still be told. */
export function garbledBody(id: number): Buffer {
  return Buffer.concat([GARBLE, Buffer.from(String(id))]);
}

export function idReader(selector: IdSelector, ids: IdTable): IdReader {
  const add = (value: unknown): number => {
    const text = idText(value);
    return text ? ids.addText(text) : NO_ID;
  };
  if (selector.in === 'header') return (message) => add(headersOf(message)[selector.name]);
  if (selector.in === 'json') {
    return (message) => {
      const body = bodyOf(message);
      if (!body.subarray(0, GARBLE.length).equals(GARBLE)) return add(jsonValue(body, selector.path));
      const id = Number(body.toString('latin1', GARBLE.length));
      return id < ids.size ? id : NO_ID;
    };
  }
  const property = PROPERTY[selector.name];
  return (message) => {
    const at = propertyAt(message, property);
    const length = message.buffer[at];
    return length ? ids.add(message.buffer, at + 1, at + 1 + length) : NO_ID;
  };
}

export function idText(value: unknown): string | undefined {
  const plain =
    ['string', 'number', 'bigint'].includes(typeof value) || Buffer.isBuffer(value) || isLosslessNumber(value);
  return plain ? String(value).trim() : undefined;
}

const decoder = new TextDecoder();

function jsonValue(body: Buffer, path: string[]): unknown {
  const follow = (root: unknown): unknown =>
    path.reduce((value, key) => (value as Record<string, unknown> | null)?.[key], root);
  try {
    const text = decoder.decode(body);
    const value = follow(JSON.parse(text));
    // The slower parser keeps every digit of a 64-bit id.
    return typeof value === 'number' && !Number.isSafeInteger(value) ? follow(parseLossless(text)) : value;
  } catch {
    return undefined;
  }
}
