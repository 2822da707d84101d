import { UsageError } from '../model/errors.js';

/** PEM text, not paths. */
export interface TlsSettings {
  ca?: string;
  cert?: string;
  key?: string;
}

/** One node of a broker, and how to log in to it. */
export interface Endpoint {
  host: string;
  port: number;
  username: string;
  password: string;
  vhost: string;
  tls?: TlsSettings;
}

export function parseEndpoint(text: string, tls: TlsSettings = {}): Endpoint {
  try {
    const url = new URL(text.trim());
    if (!/^amqps?:$/.test(url.protocol) || url.hostname === '' || url.hash !== '') throw new TypeError('not AMQP');
    if (url.pathname.includes('@')) throw new TypeError('a password with a slash');
    const secure = url.protocol === 'amqps:';
    return {
      host: url.hostname.replace(/^\[|\]$/g, ''),
      port: Number(url.port || (secure ? 5671 : 5672)),
      username: decodeURIComponent(url.username) || 'guest',
      password: url.username === '' ? 'guest' : decodeURIComponent(url.password),
      vhost: decodeURIComponent(url.pathname.slice(1)) || '/',
      tls: secure ? tls : undefined,
    };
  } catch {
    // The text is not repeated: in a URL that does not parse, there is no telling where the password is.
    throw new UsageError(
      'bad-url',
      '--url must look like amqp://HOST:PORT/VHOST or amqps://…, with any USER:PASSWORD@ before the host. Percent-encode / # ? @ % within a part.',
    );
  }
}

/** Safe to print: it has no password. */
export function describeEndpoint({ host, port, vhost, tls }: Endpoint): string {
  return `amqp${tls ? 's' : ''}://${host}:${port}${vhost === '/' ? '' : `/${encodeURIComponent(vhost)}`}`;
}

/** With the password in it. */
export function urlOf({ host, port, username, password, vhost, tls }: Endpoint): string {
  const [user, secret, path] = [username, password, vhost].map(encodeURIComponent);
  return `amqp${tls ? 's' : ''}://${user}:${secret}@${host.includes(':') ? `[${host}]` : host}:${port}/${path}`;
}
