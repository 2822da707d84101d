import type uPlot from 'uplot';
import type { Chart } from './chart.js';

/** The page's script. It is sent to the browser as its source text, so it may use nothing from outside itself. */
export function drawCharts(Plot: typeof uPlot): void {
  const themed = (name: string) => (): string => getComputedStyle(document.documentElement).getPropertyValue(name);
  const short = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 4 }).format;
  const duration = (ms: number): string => (ms >= 1000 ? `${short(ms / 1000)}s` : `${short(ms)}ms`);
  const plots = new Map<Element, uPlot>();

  function shade(plot: uPlot, bands: Chart['bands'] = []): void {
    const { ctx, bbox } = plot;
    const ratio = devicePixelRatio;
    const labelEnds = [0, 0];
    ctx.save();
    ctx.font = `600 ${11 * ratio}px system-ui, sans-serif`;
    ctx.textAlign = 'left';
    ctx.textBaseline = 'bottom';
    for (const { label, from, to } of bands) {
      const left = Math.max(bbox.left, plot.valToPos(from, 'x', true));
      const right = Math.min(bbox.left + bbox.width, plot.valToPos(to, 'x', true));
      if (right < left) continue;
      ctx.fillStyle = themed('--band')();
      ctx.fillRect(left, bbox.top, right - left, bbox.height);
      ctx.fillStyle = themed('--fail')();
      ctx.fillRect(left, bbox.top, ratio, bbox.height);
      const { width } = ctx.measureText(label ?? '');
      const start = Math.min(left, ctx.canvas.width - width);
      const row = labelEnds.findIndex((end) => end <= start);
      if (!label || row === -1) continue;
      ctx.fillText(label, start, bbox.top - (2 + 13 * row) * ratio);
      labelEnds[row] = start + width + 8 * ratio;
    }
    ctx.restore();
  }

  function draw(element: HTMLElement, width: number): uPlot {
    const chart = JSON.parse(element.dataset.chart!) as Chart;
    const names = typeof chart.x[0] === 'string' ? chart.x : undefined;
    const inMs = chart.unit === 'ms';
    const tick = inMs ? duration : short;
    const exact = inMs ? duration : (count: number): string => count.toLocaleString('en');
    const place = (x: number): string => (names ? String(names[x] ?? '') : `${Number(x.toFixed(3))}s`);
    const axis = { stroke: themed('--dim'), font: '12px system-ui, sans-serif', ticks: { show: false } };
    const grid = { stroke: themed('--line'), width: 1 };
    const whole = [1, 10, 100, 1e3, 1e4, 1e5, 1e6, 1e7].flatMap((power) => [power, 2 * power, 5 * power]);
    const options: uPlot.Options = {
      width,
      height: chart.height,
      padding: [chart.bands?.some(({ label }) => label) ? 30 : 10, 24, 0, 0],
      cursor: { y: false, sync: chart.group ? { key: chart.group } : undefined },
      scales: {
        x: { time: false },
        y: chart.logarithmic ? { distr: 3 } : { range: (_, __, most) => [0, Math.max(1, most) * 1.05] },
      },
      axes: [
        { ...axis, grid, size: 28, space: 70, incrs: names && whole, values: (_, splits) => splits.map(place) },
        {
          ...axis,
          grid,
          size: 58,
          incrs: inMs ? undefined : whole,
          values: (_, splits) => splits.map((value) => (value === null ? '' : tick(value))),
        },
      ],
      series: [
        { label: names ? 'percentile' : 'time', value: (_, x) => (x === null ? '' : place(x)) },
        ...chart.series.map(({ label, colour, look }): uPlot.Series => ({
          label,
          stroke: colour,
          width: look === 'bars' ? 0 : 2,
          dash: look === 'dashed' ? [5 * devicePixelRatio, 4 * devicePixelRatio] : undefined,
          fill: look === 'bars' ? colour : look === 'area' ? `${colour}33` : undefined,
          paths: look === 'bars' ? Plot.paths.bars!({ size: [0.8] }) : Plot.paths.linear!(),
          points: { show: names !== undefined },
          value: (_, value) => (value === null ? '' : exact(value)),
        })),
      ],
      hooks: { drawAxes: [(plot) => shade(plot, chart.bands)] },
    };
    const x = (names ? [...names.keys()] : chart.x) as number[];
    return new Plot(options, [x, ...chart.series.map(({ values }) => values)], element);
  }

  // A chart in a closed section has no width, and is drawn only once that is opened.
  const sizes = new ResizeObserver((entries) => {
    for (const { target, contentRect } of entries) {
      const width = Math.floor(contentRect.width);
      const plot = plots.get(target);
      if (width === 0 || width === plot?.width || target.closest('details:not([open])')) continue;
      requestAnimationFrame(() => {
        if (plot) plot.setSize({ width, height: plot.height });
        else if (!plots.has(target)) plots.set(target, draw(target as HTMLElement, width));
      });
    }
  });
  const watch = (within: ParentNode): void =>
    within.querySelectorAll('[data-chart]').forEach((element) => {
      sizes.unobserve(element);
      sizes.observe(element);
    });
  const openLinked = (): void => document.getElementById(location.hash.slice(1))?.setAttribute('open', '');
  watch(document);
  openLinked();
  addEventListener('toggle', ({ target }) => watch(target as Element), true);
  addEventListener('hashchange', openLinked);
  matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => plots.forEach((plot) => plot.redraw()));
}
