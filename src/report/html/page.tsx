import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import type { ComponentChildren } from 'preact';
import { renderToString } from 'preact-render-to-string';
import type { Verdict } from '../../model/result.js';
import { drawCharts } from './draw-charts.js';
import { Mark, shown } from './parts.js';
import { STYLE } from './style.js';

interface Page {
  subject: string;
  verdict: Verdict;
  gist: string;
  facts: string;
}

const uPlotFile = (name: string): string =>
  readFileSync(createRequire(import.meta.url).resolve(`uplot/dist/${name}`), 'utf8');

/** A whole page. Its policy lets it load nothing, and run nothing but its own script. */
export function pageHtml({ subject, verdict, gist, facts }: Page, content: ComponentChildren): string {
  const script = `${uPlotFile('uPlot.iife.min.js')};(${drawCharts.toString()})(uPlot);`.replaceAll('\r', '');
  const hash = createHash('sha256').update(script).digest('base64');
  const policy = `default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-${hash}'`;
  const page = (
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta http-equiv="Content-Security-Policy" content={policy} />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>{`${verdict.toUpperCase()} · ${shown(subject)} · relcheck`}</title>
        <style dangerouslySetInnerHTML={{ __html: uPlotFile('uPlot.min.css') + STYLE }} />
      </head>
      <body>
        <header class={`card ${verdict}`}>
          <p class="dim">relcheck · {shown(subject)}</p>
          <h1>
            <Mark status={verdict} /> {verdict}
          </h1>
          <p class="gist">{shown(gist)}</p>
          {facts && <p class="dim">{shown(facts)}</p>}
        </header>
        <main>{content}</main>
        <script dangerouslySetInnerHTML={{ __html: script }} />
      </body>
    </html>
  );
  return `<!doctype html>\n${renderToString(page)}\n`;
}
