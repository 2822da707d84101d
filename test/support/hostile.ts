import { CONSUME_LANE, PUBLISH_LANE, queue, type Sketch } from './history.js';

/** Text that some format would read as markup. Every report must show each of these exactly as it is. */
export const MARKUP = [
  '</script><script>document.title="ran"</script>',
  `"'><img src=x onerror="document.title='ran'">`,
  '&amp; &lt; &#65; &nbsp; ]]> <!-- & <?x',
  '| `a` ``` **b** _c_ ~~d~~ [e](f) ![g](h) \\ $i$ @j #1 :smile: www.example.com',
  '=1+1,"k"',
];
/** Text that would move a terminal's cursor or reorder a line, and how a report shows it. */
export const CONTROLS = 'x\x1b[2J\x1b]0;title\x07\r\x00\x9b\u202e\u2028y';
export const CONTROLS_SHOWN = String.raw`x\x1b[2J\x1b]0;title\x07\x0d\x00\x9b\u202e\u2028y`;

export const RAW_CONTROL = /(?!\n)[\p{Cc}\p{Bidi_Control}\p{Zl}]/u;

/** A failed run with this text in every place that a user or an app can fill. Each use has its own prefix. */
export function runFullOf(text: string): Sketch {
  const [id, work] = [`id ${text}`, `queue ${text}`];
  return {
    wire: { [id]: 'publish confirm deliver hit', ok: 'publish confirm deliver ack' },
    held: { accepted: [id, 'ok'], [`applied:service`]: ['ok'], 'queue:work': { name: work, ids: [id] } },
    lanes: [
      { ...PUBLISH_LANE, process: `process ${text}`, exchange: `exchange ${text}` } as typeof PUBLISH_LANE,
      { ...CONSUME_LANE, queue: work, prefetch: 0 } as typeof CONSUME_LANE,
    ],
    plan: {
      scenario: `scenario ${text}`,
      description: `description ${text}`,
      app: `app ${text}`,
      replay: `replay ${text}`,
      startedAt: '2027-01-01T00:00:00.000Z',
    },
    ending: {
      reason: 'no-progress',
      topology: { queues: [queue(work)], exchanges: [], bindings: [] },
    },
  };
}

/** An inconclusive run that quotes a process's output. */
export function runThatPrinted(text: string): Sketch {
  return {
    wire: { a: 'publish hit confirm deliver ack' },
    held: { accepted: ['a'], applied: ['a'] },
    ending: { reason: 'load-failing', detail: `the load keeps failing\noutput ${text}\n\`\`\`\n# not a heading` },
  };
}

/** What a report of those two runs must show. */
export function placesOf(shown: string) {
  return ['id', 'queue', 'scenario', 'app', 'replay', 'output'].map((place) => `${place} ${shown}`);
}

export const HOSTILE = [...MARKUP.map((text) => ({ text, shown: text })), { text: CONTROLS, shown: CONTROLS_SHOWN }];
