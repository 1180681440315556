// Live bytes and handles over time, stacked by source, above the resident size, stacked by part.

function timelineSection() {
  const { bytesBySource, unsizedBlocksBySource } = page.timeline;
  const content = el('div', { class: 'card padded' },
    sourceChart('Live bytes', bytesBySource, UNITS.bytes, 230) ?? emptyNote('No block of known size was tracked.'),
    sourceChart('Live blocks of unknown size', unsizedBlocksBySource, UNITS.blocks, 160),
    residentViews());
  const controls = plots.length === 0 ? [] : [
    el('span', { class: 'hint' }, 'Drag in a chart to zoom'),
    button('Zoom in', () => zoomCharts(0.5)),
    button('Zoom out', () => zoomCharts(2)),
    button('Reset zoom', () => zoomCharts(Infinity)),
  ];
  return section('timeline', 'Memory over time', controls, content);
}

/** @type {(title: string, bySource: Record<string, number[]>, unit: Unit, height: number) => HTMLElement | null} */
function sourceChart(title, bySource, unit, height) {
  const sum = (/** @type {number[]} */ values) => values.reduce((all, value) => all + value, 0);
  const series = Object.entries(bySource)
    .map(([name, values]) => ({ name, colour: sourceColour(name), values }))
    .filter(({ values }) => sum(values) > 0)
    .sort((a, b) => sum(a.values) - sum(b.values));
  if (series.length === 0) return null;
  const spans = page.runs.map(spanOf);
  const step = page.timeline.stepNanos / 1e9;
  const totals = series[0].values.map((_, i) => {
    const all = sum(series.map(({ values }) => values[i]));
    return all > 0 || spans.some(({ from, to }) => from < (i + 1) * step && to >= i * step) ? all : null;
  });
  const marks = [...onsetMarks(unit === UNITS.bytes), ...deathMarks(page.runs)];
  return chart({ title, series, totals, unit, height, marks });
}

/**
 * In seconds from the start of the page's time, to the millisecond.
 * @param {Run} run
 */
function spanOf({ start, seconds }) {
  const from = (Date.parse(start) - Date.parse(page.start)) / 1000;
  return { from, to: from + seconds + 0.002 };
}

/** The runs of the one process whose resident size the page has. */
function residentRuns() {
  return page.runs.filter(({ id }) => page.resident?.runs.includes(id));
}

function residentLimit() {
  return residentRuns().find((run) => run.limit)?.limit;
}

/** @returns {Child[]} */
function residentViews() {
  if (!page.resident) return [];
  const { residentBytes, residentBytesByPart } = page.timeline;
  // No process has a size of zero: that is a step in which it did not run.
  const totals = residentBytes.map((bytes) => bytes || null);
  const parts = Object.entries(residentBytesByPart)
    .map(([part, values]) => ({ name: page.partTitles[part], colour: partColour(part), values }));
  const rest = residentBytes.map((bytes, i) => parts.reduce((left, { values }) => left - (values[i] ?? 0), bytes));
  const unmeasured = { name: parts.length > 0 ? 'not measured' : 'in all', colour: '--unmeasured', values: rest };
  const series = rest.some((bytes) => bytes > 0) || parts.length === 0 ? [...parts, unmeasured] : parts;
  const marks = [...limitMarks(), ...deathMarks(residentRuns())];
  return [
    chart({ title: 'Resident size', series, totals, unit: UNITS.bytes, height: parts.length > 0 ? 230 : 160, marks }),
    page.residentNotes.length > 0 && el('p', { class: 'resident-notes' }, page.residentNotes.join(' ')),
    parts.length > 0 && partTable(page.resident.first, page.resident.last),
  ];
}

/** @param {string} part */
function partColour(part) {
  return part === 'untracked' ? '--untracked' : `--source-${Object.keys(page.partTitles).indexOf(part) % SOURCE_COLOURS}`;
}

/** @type {(first: ResidentSample, last: ResidentSample) => HTMLElement} */
function partTable(first, last) {
  const whole = 'in all';
  /** @type {(title: string, sample: ResidentSample) => Column<string>} */
  const column = (title, { residentBytes, parts }) => {
    const bytes = (/** @type {string} */ part) => (part === whole ? residentBytes : parts[part]);
    return { title, key: (part) => bytes(part) ?? -1, cell: (part) => sizeIfKnown(bytes(part)) };
  };
  const { view } = dataTable([...Object.keys(page.partTitles), whole], [
    {
      title: 'Part',
      key: (part) => page.partTitles[part] ?? whole,
      cell: (part) => (part === whole ? el('b', {}, whole) : sourceLabel(page.partTitles[part], partColour(part))),
      wide: true,
    },
    column('At first', first),
    column('At the end', last),
  ]);
  view.classList.add('parts');
  return view;
}

/** @param {number | null} bytes */
function sizeIfKnown(bytes) {
  return bytes === null ? 'unknown' : size(bytes);
}
