// Live bytes over time, stacked by source, above the resident size.

/** @typedef {{name: string, colour: string, values: number[]}} Series */

const BYTE_STEPS = Array.from({ length: 62 }, (_, power) => 2 ** power);
const TIME_STEPS = [
  0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30,
  ...[1, 2, 5, 10, 15, 30].map((minutes) => minutes * 60),
  ...[1, 2, 3, 6, 12, 24, 48, 168, 720, 8760].map((hours) => hours * 3600),
];

function timelineSection() {
  const area = (/** @type {number[]} */ values) => values.reduce((sum, value) => sum + value, 0);
  // The largest source lies on top, so that the outline has its colour.
  const sources = page.sources
    .filter(({ bytes }) => area(bytes) > 0)
    .sort((a, b) => area(a.bytes) - area(b.bytes))
    .map(({ source, bytes }) => ({ name: source, colour: sourceColour(source), values: bytes }));
  const resident = { name: 'resident size', colour: '--muted', values: page.resident };
  const hint = el('span', { class: 'hint' }, 'Drag to zoom, double-click to go back');
  return section('timeline', 'Memory over time', [sources.length > 0 && hint],
    el('div', { class: 'card padded' },
      sources.length > 0 ? chart('Live bytes', sources, 230) : emptyNote('No block of known size was tracked.'),
      page.resident.length > 0 && chart('Process', [resident], 130),
      page.residentNotes.length > 0 && el('p', { class: 'muted' }, page.residentNotes.join(' '))));
}

/** @type {(title: string, series: Series[], height: number) => HTMLElement} */
function chart(title, series, height) {
  // Each value holds for its whole step, so the last one is drawn on to the end.
  const last = series[0].values.length - 1;
  const times = [...series[0].values.map((_, i) => i * page.step), Math.max(page.duration, (last + 0.01) * page.step)];
  const layers = series.map((_, top) =>
    times.map((__, i) => series.slice(0, top + 1).reduce((sum, one) => sum + one.values[Math.min(i, last)], 0)));

  const legend = el('span', { class: 'legend', role: 'status' });
  const describe = (/** @type {number} */ index) => legend.replaceChildren(
    el('span', { class: 'muted' }, `highest near ${index < last ? time(times[index]) : 'the end'}`),
    ...series.map(({ name, colour, values }) =>
      el('span', {}, sourceLabel(name, colour), el('b', {}, size(values[Math.min(index, last)])))));
  describe(last);

  const holder = el('div', { class: 'chart', tabindex: '0', role: 'img', 'aria-label': `${title}. The arrow keys move through time.` });
  const plot = new uPlot(chartOptions(series, height, (index) => describe(index ?? last)), [times, ...layers], holder);
  new ResizeObserver(() => plot.setSize({ width: holder.clientWidth, height })).observe(holder);
  document.addEventListener('themechange', () => plot.redraw());
  holder.addEventListener('keydown', (event) => {
    const now = plot.cursor.idx ?? last;
    const stride = event.shiftKey ? 10 : 1;
    const next = { ArrowLeft: now - stride, ArrowRight: now + stride, Home: 0, End: last }[event.key];
    if (next === undefined) return;
    event.preventDefault();
    plot.setCursor({ left: plot.valToPos(times[Math.max(0, Math.min(last, next))], 'x'), top: 1 }, true, true);
  });
  return el('figure', {}, el('figcaption', {}, el('h3', {}, title), legend), holder);
}

/** @type {(series: Series[], height: number, pointedAt: (index?: number | null) => void) => object} */
function chartOptions(series, height, pointedAt) {
  const fill = (/** @type {Series} */ { colour }) => () => `${themeColour(colour)}40`;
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
      y: { range: (/** @type {uPlot} */ _, /** @type {number} */ __, /** @type {number} */ most) => [0, Math.max(1, most) * 1.1] },
    },
    axes: [
      { ...axis(TIME_STEPS, timeTick), space: 90, size: 28 },
      { ...axis(BYTE_STEPS, (bytes) => size(bytes).replace('.0', '')), space: 28, size: 72 },
    ],
    series: [{}, ...series.map((one, index) => ({
      stroke: () => themeColour(one.colour),
      fill: index === 0 ? fill(one) : undefined,
      width: 1.5,
      points: { show: false },
    }))],
    bands: series.slice(1).map((one, below) => ({ series: [below + 2, below + 1], fill: fill(one) })),
    hooks: { setCursor: [(/** @type {uPlot} */ plot) => pointedAt(plot.cursor.idx)] },
  };
}

/** @param {number} seconds */
function timeTick(seconds) {
  return seconds < 120 ? `${Number(seconds.toFixed(3))} s` : time(seconds).replace(/ 0 \w+$/, '');
}
