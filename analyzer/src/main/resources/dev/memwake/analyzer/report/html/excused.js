// What changed since the baseline, and what each suppression hid.

/** @type {Record<string, string>} */
const CHANGE_TONES = { new: 'bad', larger: 'bad', smaller: 'good', gone: 'good' };

function baselineSection() {
  if (!page.baseline) return null;
  const { findings, sites } = page.baseline;
  const difference = (/** @type {SiteChange} */ site) =>
    (site.after.bytes ?? 0) - (site.before.bytes ?? 0);
  const findingTable = findings.length > 0 && dataTable(findings, [
    textColumn('Finding', (row) => row.location, frameView),
    textColumn('Kind', (row) => row.kind),
    extentColumn('Before', (row) => row.before),
    extentColumn('Now', (row) => row.after),
    textColumn('Change', (row) => row.change, (change) => badge(change, CHANGE_TONES[change])),
  ]).view;
  const siteTable = sites.length > 0 && dataTable(sites, [
    textColumn('Live at the end', (site) => site.location, frameView),
    textColumn('Source', (site) => site.source, sourceLabel),
    amountColumn('Before', (site) => site.before),
    amountColumn('Now', (site) => site.after),
    {
      title: 'Change',
      key: difference,
      cell: (site) => [
        signed(difference(site), size),
        el('small', {}, signed(site.after.blocks - site.before.blocks, (blocks) => count(blocks, 'block'))),
      ],
    },
  ]).view;
  return section('baseline', 'Since the baseline', [],
    findingTable || emptyNote('Neither recording has a finding.'),
    siteTable || emptyNote('Every site has the same live blocks as before.'));
}

/** @type {(title: string, extent: (row: FindingChange) => Extent | null) => Column<FindingChange>} */
function extentColumn(title, extent) {
  return {
    title,
    key: (row) => {
      const side = extent(row);
      return side ? side.bytesPerSecond ?? side.blocksPerSecond ?? amountKey(side) : -1;
    },
    cell: (row) => extent(row)?.text ?? 'none',
  };
}

/** @type {(value: number, format: (value: number) => string) => string} */
function signed(value, format) {
  return (value < 0 ? '−' : '+') + format(Math.abs(value));
}

function suppressionsSection() {
  if (page.suppressions.length === 0) return null;
  const table = dataTable(page.suppressions, [
    { title: 'Rule', key: (line) => line.rule, cell: (line) => el('code', {}, line.rule), wide: true },
    textColumn('Line', (line) => `${line.file}:${line.line}`),
    { title: 'Findings', key: (line) => line.findings, cell: (line) => (line.findings ? digits(line.findings) : badge('unused')) },
    amountColumn('Hidden', (line) => line),
  ]);
  return section('suppressions', 'Suppressed', [], table.view);
}
