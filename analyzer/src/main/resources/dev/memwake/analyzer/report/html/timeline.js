// Live bytes over time, stacked by source, above the resident size, stacked by part.

function timelineSection() {
  const area = (/** @type {number[]} */ values) => values.reduce((sum, value) => sum + value, 0);
  // The largest source lies on top, so that the outline has its colour.
  const sources = Object.entries(page.timeline.bytesBySource)
    .map(([name, values]) => ({ name, colour: sourceColour(name), values }))
    .filter(({ values }) => area(values) > 0)
    .sort((a, b) => area(a.values) - area(b.values));
  const content = el('div', { class: 'card padded' },
    sources.length > 0 ? chart('Live bytes', sources, 230) : emptyNote('No block of known size was tracked.'),
    residentViews());
  const controls = plots.length === 0 ? [] : [
    el('span', { class: 'hint' }, 'Drag in a chart to zoom'),
    button('Zoom in', () => zoomCharts(0.5)),
    button('Zoom out', () => zoomCharts(2)),
    button('Reset zoom', () => zoomCharts(Infinity)),
  ];
  return section('timeline', 'Memory over time', controls, content);
}

/** @returns {Child[]} */
function residentViews() {
  if (!page.resident) return [];
  const { residentBytes, residentBytesByPart } = page.timeline;
  const parts = Object.entries(residentBytesByPart)
    .map(([part, values]) => ({ name: page.partTitles[part], colour: partColour(part), values: values.map((bytes) => bytes ?? 0) }));
  const rest = residentBytes.map((bytes, i) => parts.reduce((left, { values }) => left - values[i], bytes));
  const unmeasured = { name: parts.length > 0 ? 'not measured' : 'in all', colour: '--muted', values: rest };
  return [
    chart('Resident size', rest.some((bytes) => bytes > 0) || parts.length === 0 ? [...parts, unmeasured] : parts, parts.length > 0 ? 230 : 130),
    page.residentNotes.length > 0 && el('p', { class: 'resident-notes' }, page.residentNotes.join(' ')),
    parts.length > 0 && partTable(page.resident.first, page.resident.last),
  ];
}

/** @param {string} part */
function partColour(part) {
  return part === 'untracked' ? '--bad' : `--source-${Object.keys(page.partTitles).indexOf(part) % SOURCE_COLOURS}`;
}

/** @type {(first: ResidentSample, last: ResidentSample) => HTMLElement} */
function partTable(first, last) {
  /** @type {(title: string, sample: ResidentSample) => Column<string>} */
  const column = (title, { parts }) => ({
    title,
    key: (part) => parts[part] ?? -1,
    cell: (part) => {
      const bytes = parts[part];
      return bytes === null ? 'unknown' : size(bytes);
    },
  });
  const { view } = dataTable(Object.keys(page.partTitles), [
    { title: 'Part', key: (part) => page.partTitles[part], cell: (part) => sourceLabel(page.partTitles[part], partColour(part)), wide: true },
    column('At first', first),
    column('At the end', last),
  ]);
  view.classList.add('parts');
  return view;
}
