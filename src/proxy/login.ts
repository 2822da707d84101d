import type { Endpoint } from '../amqp/endpoint.js';
import { FieldReader, longString, shortString, type Table } from '../amqp/fields.js';
import { type Command, withArguments } from '../amqp/frames.js';

/**
 * Logs in to the broker on the client's behalf, so that the app never sees the real password. With `required`, only a
 * client that gave that password is vouched for, and any other gets undefined.
 */
export function withLogin(startOk: Command, { username, password }: Endpoint, required?: string): Command | undefined {
  const fields = FieldReader.argumentsOf(startOk).skipLong();
  const from = fields.at;
  const mechanism = fields.shortString();
  const responseAt = fields.at;
  const response = fields.bytes();
  const given =
    mechanism === 'AMQPLAIN'
      ? new FieldReader(fields.buffer, responseAt).table().PASSWORD
      : response.toString().split('\0')[2];
  if (required !== undefined && given !== required) return undefined;
  return withArguments(
    startOk,
    from,
    fields.at,
    Buffer.concat([shortString('PLAIN'), longString(`\0${username}\0${password}`)]),
  );
}

export function withVhost(open: Command, { vhost }: Endpoint): Command {
  const fields = FieldReader.argumentsOf(open);
  return withArguments(open, fields.at, fields.skipShortString().at, shortString(vhost));
}

export function understandsCancel(startOk: Command): boolean {
  return (FieldReader.argumentsOf(startOk).table().capabilities as Table | undefined)?.consumer_cancel_notify === true;
}
