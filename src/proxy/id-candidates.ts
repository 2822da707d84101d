import { parse as parseLossless } from 'lossless-json';
import { bodyOf, headersOf, PROPERTY, propertyAt } from '../amqp/content.js';
import { FieldReader } from '../amqp/fields.js';
import type { Command } from '../amqp/frames.js';
import { idText } from './id-reader.js';

const MAX_DEPTH = 6;
const MAX_CANDIDATES = 200;
const MAX_BODY_BYTES = 1 << 20;

/** Every selector that finds something in this message, with what it finds. */
export function idCandidates(message: Command): Map<string, string> {
  const found = new Map<string, string>();
  const offer = (selector: string, value: unknown, depth: number): void => {
    if (found.size >= MAX_CANDIDATES) return;
    const text = idText(value);
    if (text) found.set(selector, text);
    else if (typeof value === 'object' && value !== null && depth < MAX_DEPTH) {
      for (const [key, inner] of Object.entries(value))
        offer(`${selector}${depth > 0 ? '.' : ''}${key}`, inner, depth + 1);
    }
  };
  for (const name of ['messageId', 'correlationId'] as const) {
    const at = propertyAt(message, PROPERTY[name]);
    if (at !== -1) offer(`property:${name}`, new FieldReader(message.buffer, at).shortString(), 0);
  }
  for (const [name, value] of Object.entries(headersOf(message))) offer(`header:${name}`, value, MAX_DEPTH);
  try {
    offer('json:', parseLossless(bodyOf(message).toString('utf8', 0, MAX_BODY_BYTES)), 0);
  } catch {
    // The body is not JSON.
  }
  return found;
}
