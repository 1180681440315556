// A chart of stacked sizes over time. All the charts of the page move and zoom together.

/** @type {Record<'bytes' | 'blocks', Unit>} */
const UNITS = {
  bytes: { steps: Array.from({ length: 62 }, (_, power) => 2 ** power), format: size, least: 1 },
  blocks: { steps: Array.from({ length: 45 }, (_, i) => [1, 2, 5][i % 3] * 10 ** Math.floor(i / 3)), format: digits, least: 10 },
};
const TIME_STEPS = [
  0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30,
  ...[1, 2, 5, 10, 15, 30].map((minutes) => minutes * 60),
  ...[1, 2, 3, 6, 12, 24, 48, 168, 720, 8760].map((hours) => hours * 3600),
];

/** @type {uPlot[]} */
const plots = [];

/**
 * Shows this many times as much of the recording, round the cursor or else the middle.
 * @param {number} factor Infinity for all of it
 */
function zoomCharts(factor) {
  const times = stepTimes(plots[0].data[0].length - 1);
  const end = times[times.length - 1];
  const { min, max } = plots[0].scales.x;
  const span = Math.min(end, Math.max(2 * times[1], (max - min) * factor));
  const middle = times[plots[0].cursor.idx ?? -1] ?? (min + max) / 2;
  const from = Math.max(0, Math.min(end - span, middle - span / 2));
  plots.forEach((plot) => plot.setScale('x', { min: from, max: from + span }));
}

/**
 * Each value holds for its whole step, so the last one is drawn on to the end.
 * @param {number} steps
 */
function stepTimes(steps) {
  const step = page.timeline.stepNanos / 1e9;
  return [...Array.from({ length: steps }, (_, i) => i * step), Math.max(page.seconds, (steps - 0.99) * step)];
}

/** @param {Chart} spec */
function chart(spec) {
  const { title, series, totals, unit, height } = spec;
  const last = totals.length - 1;
  const times = stepTimes(last + 1);
  const layers = series.map((_, top) =>
    times.map((__, i) => series.slice(0, top + 1).reduce((sum, one) => sum + (one.values[Math.min(i, last)] ?? 0), 0)));
  const peak = totals.indexOf(Math.max(...totals.map((value) => value ?? 0)));

  const legend = el('span', { class: 'legend', role: 'status' });
  /** @param {number | null} [pointedAt] */
  const describe = (pointedAt) => {
    const index = Math.min(last, pointedAt ?? peak);
    const figure = (/** @type {number | null} */ value) => el('b', {}, value === null ? 'unknown' : unit.format(value));
    legend.replaceChildren(
      el('span', { class: 'muted' }, `${typeof pointedAt === 'number' ? 'near' : 'highest near'} ${time(times[index])}`),
      series.length > 1 ? el('span', { class: 'in-all' }, 'in all', figure(totals[index])) : '',
      ...series.map(({ name, colour, values }) =>
        el('span', {}, sourceLabel(name, colour), figure(totals[index] === null ? null : values[index]))));
  };
  describe();

  const holder = el('div', { class: 'chart', tabindex: '0', role: 'img' });
  const marks = [...blankMarks(totals, times), ...spec.marks];
  const markLayer = el('div', { class: 'chart-marks' });
  const drawn = (/** @type {uPlot} */ plot) => {
    const { min, max } = plot.scales.x;
    drawMarks(plot, markLayer, marks);
    holder.setAttribute('aria-label', `${title}, from ${min.toFixed(3)} to ${max.toFixed(3)} seconds. `
      + 'The arrow keys move through time, plus and minus zoom, and Escape resets.');
  };
  const hooks = { setCursor: [(/** @type {uPlot} */ plot) => describe(plot.cursor.idx)], draw: [drawn] };
  const plot = new uPlot({ ...chartOptions(spec), hooks }, [times, ...layers], holder);
  plot.over.append(markLayer);
  plots.push(plot);
  new ResizeObserver(() => plot.setSize({ width: holder.clientWidth, height })).observe(holder);
  document.addEventListener('themechange', () => plot.redraw());
  holder.addEventListener('keydown', (event) => pressInChart(plot, event));
  return el('figure', {}, el('figcaption', {}, el('h3', {}, title), legend), holder);
}

/** @type {(plot: uPlot, event: KeyboardEvent) => void} */
function pressInChart(plot, event) {
  const times = plot.data[0];
  const last = times.length - 2;
  const now = plot.cursor.idx ?? last;
  const stride = event.shiftKey ? 10 : 1;
  const next = { ArrowLeft: now - stride, ArrowRight: now + stride, Home: 0, End: last }[event.key];
  const factor = { '+': 0.5, '=': 0.5, '-': 2, Escape: Infinity }[event.key];
  if (event.ctrlKey || event.metaKey || (next ?? factor) === undefined) return;
  event.preventDefault();
  const at = times[Math.max(0, Math.min(last, next ?? now))];
  const { min, max } = plot.scales.x;
  if (factor) {
    zoomCharts(factor);
  } else if (at < min || at > max) {
    const shift = at - (at < min ? min : max);
    plots.forEach((each) => each.setScale('x', { min: min + shift, max: max + shift }));
  }
  // uPlot applies a new scale in a microtask of its own.
  queueMicrotask(() => plot.setCursor({ left: plot.valToPos(at, 'x'), top: 1 }, true, true));
}

/** @param {Chart} spec */
function chartOptions({ series, unit, height, marks }) {
  const fill = (/** @type {Series} */ { colour }) => () => `${themeColour(colour)}c0`;
  const least = Math.max(unit.least, ...marks.map((mark) => mark.level ?? 0));
  /** @type {(incrs: number[], format: (value: number) => string) => object} */
  const axis = (incrs, format) => ({
    incrs,
    values: (/** @type {uPlot} */ _, /** @type {number[]} */ ticks) => ticks.map(format),
    stroke: () => themeColour('--muted'),
    font: `12px ${themeColour('--sans')}`,
    grid: { stroke: () => themeColour('--line'), width: 1 },
    ticks: { show: false },
  });
  return {
    width: 600,
    height,
    padding: [10, 24, 0, 0],
    legend: { show: false },
    cursor: { y: false, points: { show: false }, sync: { key: 'time' } },
    scales: {
      x: { time: false },
      y: { range: (/** @type {uPlot} */ _, /** @type {number} */ __, /** @type {number} */ most) => [0, Math.max(least, most) * 1.15] },
    },
    axes: [
      { ...axis(TIME_STEPS, timeTick), space: 90, size: 28 },
      { ...axis(unit.steps, (value) => unit.format(value).replace('.0', '')), space: 28, size: 72 },
    ],
    // No band has an outline, which would draw a line for a part that is unknown or empty.
    series: [{}, ...series.map((one, index) => ({
      paths: uPlot.paths.stepped({ align: 1 }),
      fill: index === 0 ? fill(one) : undefined,
      width: 0,
      points: { show: false },
    }))],
    bands: series.slice(1).map((one, below) => ({ series: [below + 2, below + 1], fill: fill(one) })),
  };
}

/** @param {number} seconds */
function timeTick(seconds) {
  return seconds < 120 ? `${Number(seconds.toFixed(3))} s` : time(seconds).replace(/ 0 \w+$/, '');
}
