import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { loadApp } from '../../src/spec/app.js';
import { drillNames, loadDrill, loadScenario } from '../../src/spec/scenario.js';
import { forShell } from '../../src/system/variables.js';
import { folderWith } from '../support/cli.js';

const scenario = (text: string | Buffer) => loadScenario(join(folderWith({ 's.yaml': text }), 's.yaml'));
const app = (text: string, files = {}) =>
  loadApp(join(folderWith({ 'app.yaml': text, ...files }), 'app.yaml'), { purpose: 'drill' });
const APP = 'processes:\n  a: { run: x }\nledgers:\n  accepted: { file: a }\n  applied: { file: b }\n';

describe('a scenario file', () => {
  const clean =
    'faults:\n  - { fault: kill-process, at: { ack: 40% }, after: 3ms, times: 5, every: 10, signal: SIGTERM }\n  - { fault: cut, at: recovery }\nallow: [parked]\nlimits: { recovery: 5s }\n';
  const meaning = (text: string) => {
    const { faults, allow, limits } = scenario(text);
    return { faults: faults.map((entry) => ({ ...entry, fault: entry.fault.name })), allow, limits };
  };

  test('means what it says', () => {
    expect(meaning(clean)).toEqual({
      faults: [
        {
          fault: 'kill-process',
          at: { step: 'ack', share: 0.4 },
          afterMs: 3,
          times: 5,
          every: { count: 10 },
          forMs: 0,
          optional: false,
          options: { signal: 'SIGTERM', child: false, midMessage: false },
        },
        { fault: 'cut', at: 'recovery', afterMs: 0, times: 1, forMs: 0, optional: false, options: {} },
      ],
      allow: ['parked'],
      limits: { recovery: 5000 },
    });
  });

  test.each([
    ['a BOM and CRLF', `\ufeff${clean.replaceAll('\n', '\r\n')}`],
    ['blank lines and trailing spaces', `\n\n${clean.replaceAll('\n', '  \n\n')}`],
    [
      'other letter case',
      clean
        .replace('kill-process', 'Kill-Process')
        .replace('SIGTERM', 'sigterm')
        .replace('parked', 'PARKED')
        .replace('5s', '5 S')
        .replace('at: recovery', 'at: Recovery'),
    ],
  ])('reads the same with %s', (_, text) => {
    expect(meaning(text)).toEqual(meaning(clean));
  });

  test.each([
    [
      'faults:\n  - fault: lose-akc',
      /s\.yaml:2:5: faults\[0\]\.fault: unknown fault "lose-akc"\. Did you mean "lose-ack"\?/,
    ],
    ['faults: []\nlimit: { lost: 0 }', /:2:1: limit: unknown key "limit"\. Did you mean "limits"\?/],
    ['faults: []\nlimits:\n  recovry: 5s', /:3:3: .*Did you mean "recovery"/],
    ['faults:\n  - fault: cut\n    at: { akc: 3 }', /:3:11: .*unknown key "akc"\. Did you mean "ack"/],
    ['faults:\n  - { fault: cut, for: 1s }', /unknown key "for"/],
    ['faults:\n  - { fault: cut, at: { ack: 1, publish: 2 } }', /exactly one of/],
    ['faults:\n  - { fault: cut, at: { ack: 120% } }', /:2:\d+: .*a share up to 100%, not "120%"/],
    ['faults:\n  - { fault: cut, at: { ack: 0 } }', /a count from 1/],
    ['faults:\n  - { fault: outage, for: 2 }', /duration with its unit.*not "2"/],
    ['faults:\n  - { fault: cut, at: recovery }', /this is the first/],
    ['faults:\n  - { fault: cut, every: 5 }', /does nothing without times/],
    ['faults:\n  - { fault: cut, at: 1s, times: 2, every: 5 }', /must be a duration/],
    ['faults:\n  - { at: 1s }', /name a fault/],
    ['faults:\n  - cut', /:2:5: faults\[0\]: expected a mapping/],
    ['faults: []\nallow: [duplicate]', /unknown class "duplicate"\. Did you mean "duplicated"/],
    ['description: x', /faults: is missing/],
    ['faults: []\nfaults: []', /:2:1: Map keys must be unique/],
    ['faults:\n\t- fault: cut', /:2:\d+: Tabs/],
    ['', /the file is empty/],
    [`# ${'x'.repeat(300_000)}`, /the limit is 256 KiB/],
    [
      `a: &a [1, 2]\n${[...'bcdefghi'].map((name, index) => `${name}: &${name} [${Array(9).fill(`*${'abcdefgh'[index]}`)}]`).join('\n')}`,
      /aliases expand more than 100 times/,
    ],
    [Buffer.from('\ufefffaults: []', 'utf16le'), /save it as UTF-8/],
  ])('is refused with its place and cause (case %#)', (text, message) => {
    expect(() => scenario(text)).toThrow(message);
  });
});

describe('an app file', () => {
  test('keeps 3.10 a version, and a long number whole', () => {
    const loaded = app(`${APP.replace('run: x', 'run: x, env: { N: 12345678901234567890 }')}broker: { version: 3.10 }`);
    expect([loaded.broker.rabbitmq, loaded.processes[0]!.env]).toEqual(['3.10', { N: '12345678901234567890' }]);
  });

  test('takes only topology and policies from definitions', () => {
    const definitions = {
      users: [{ name: 'u', password_hash: 'secret' }],
      parameters: [{ component: 'shovel' }],
      queues: [{ name: 'q', vhost: 'prod', type: 'quorum' }],
      policies: [{ name: 'f', pattern: '', definition: { 'federation-upstream-set': 'all' } }],
    };
    expect(
      app(`${APP}broker: { definitions: d.json }`, { 'd.json': `\ufeff${JSON.stringify(definitions)}` }).definitions,
    ).toEqual({
      queues: [{ name: 'q', durable: true, auto_delete: false, arguments: { 'x-queue-type': 'quorum' } }],
      exchanges: [],
      bindings: [],
      policies: [],
    });
  });

  test('names the line of a mistake in definitions only where it is known', () => {
    const load = (text: string) => () => app(`${APP}broker: { definitions: d.json }`, { 'd.json': text });
    expect(load('{\n"queues": [],\n}')).toThrow(/d\.json:3: this is not JSON/);
    expect(load('{\n"queues": [')).toThrow(/d\.json: this is not JSON/);
  });

  test.each([
    [
      APP.replace('run: x', 'run: "x ${RELCHEK_DIR}"'),
      /app\.yaml:2:8: processes\.a\.run: \$\{RELCHEK_DIR\} is not set\. Did you mean \$\{RELCHECK_DIR\}/,
    ],
    [APP.replace('file: a', 'file: "${AMQP_URL}"'), /Only processes and setup get it/],
    [APP.replace('file: a', 'file: ${RELCHECK_DIR}/a'), /:4:\d+: .*put quotes around/],
    [APP.replace(': ', ':\u00a0'), /no-break space/],
    [`\`\`\`yaml\n${APP}`, /Leave out the ```/],
    [APP.replace('run: x', 'run: x, laod: true'), /Did you mean "load"/],
    [APP.replace('file: b', 'fiel: b'), /:5:\d+: .*Did you mean "file"/],
    [APP.replace('{ file: b }', '{ mail: { url: "sqlite:x" } }'), /give one of \{ file \}/],
    [APP.replace('{ file: b }', '{ url: "mongodb://u:secret@h", sql: x }'), /must start with sqlite:/],
    [APP.replace('  accepted: { file: a }\n', ''), /ledgers\.accepted: is missing; give it, or a feed/],
    [APP.replace('run: x', 'run: x, ready: { log: "(" }'), /not a regular expression/],
    [`${APP}id: messageId`, /:6:1: id: expected property:messageId/],
    [`${APP}broker: { definitions: nope.json }`, /nope\.json: there is no such file/],
  ])('is refused with its place and cause (case %#)', (text, message) => {
    expect(() => app(text)).toThrow(message);
  });
});

test('every built-in drill is a valid scenario with a description', () => {
  expect(drillNames().filter((name) => loadDrill(name).description === '')).toEqual([]);
});

test("a variable's value is left for the shell, so that it is never read as code", () => {
  const env = { RELCHECK_DIR: '/a b', AMQP_PORT: '1', X: '$(reboot)' };
  expect(forShell(`cat \${RELCHECK_DIR}/f "\${RELCHECK_DIR}" '\${X}' \${AMQP_PORT} \${X}`, env)).toBe(
    `cat "\${RELCHECK_DIR}"/f "\${RELCHECK_DIR}" ''"\${X}"'' \${AMQP_PORT} \${X}`,
  );
});
