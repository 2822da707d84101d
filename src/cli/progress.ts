import type { Progress } from '../model/progress.js';
import { printable } from '../model/text.js';

const DETAIL_LINE_EVERY_MS = 5000;

/** Shows progress on stderr while `work` runs: a spinner on a terminal, plain lines in a log. */
export async function withProgress<T>(work: (progress: Progress) => Promise<T>): Promise<T> {
  if (!process.stderr.isTTY || !process.stderr.columns || process.env.CI || process.env.TERM === 'dumb')
    return work(plainLines());
  const { default: ora } = await import('ora');
  // Reading stdin would put the terminal in raw mode, where a SIGKILL would leave it.
  const spinner = ora({ discardStdin: false, hideCursor: false, color: process.env.NO_COLOR ? false : 'cyan' }).start();
  let phase = '';
  try {
    return await work({
      step: (text) => void (spinner.text = phase = printable(text)),
      detail: (text) => void (spinner.text = `${phase} · ${printable(text)}`),
    });
  } finally {
    spinner.stop();
  }
}

function plainLines(): Progress {
  let lastLineAt = 0;
  const line = (text: string): void => {
    lastLineAt = performance.now();
    process.stderr.write(`[${(lastLineAt / 1000).toFixed(1)}s] ${printable(text)}\n`);
  };
  return {
    step: line,
    detail(text) {
      if (performance.now() - lastLineAt > DETAIL_LINE_EVERY_MS) line(text);
    },
  };
}
