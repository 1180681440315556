// A table that sorts by any column, filters by text and draws its rows in batches.

const ROWS_PER_BATCH = 25;

/**
 * @template Row
 * @param {Row[]} rows not empty, in the order to show first
 * @param {Column<Row>[]} columns
 * @param {{text?: (row: Row) => string, details?: (row: Row) => HTMLElement}} options
 *     what the filter reads, and what a row opens to show
 */
function dataTable(rows, columns, { text, details } = {}) {
  const isNumeric = (/** @type {Column<Row>} */ column) => typeof column.key(rows[0]) === 'number';
  const look = (/** @type {Column<Row>} */ column) =>
    ({ class: column.wide ? 'wide' : isNumeric(column) ? 'number' : '' });
  const body = el('tbody');
  const foot = el('div', { class: 'table-foot' });
  const headers = columns.map((column, index) =>
    el('th', { scope: 'col', ...look(column) }, button(column.title, () => sortBy(index), 'sort')));
  let sorted = rows;
  let words = [''];

  /** @param {number} index */
  function sortBy(index) {
    const { key } = columns[index];
    const before = headers[index].getAttribute('aria-sort');
    const descending = before ? before === 'ascending' : isNumeric(columns[index]);
    headers.forEach((header) => header.removeAttribute('aria-sort'));
    headers[index].setAttribute('aria-sort', descending ? 'descending' : 'ascending');
    const sign = descending ? -1 : 1;
    sorted = rows.map((row) => ({ row, key: key(row) }))
      .sort((a, b) => (a.key < b.key ? -sign : a.key > b.key ? sign : 0))
      .map(({ row }) => row);
    draw();
  }

  /** @param {Row} row */
  function rowView(row) {
    const line = el('tr', {}, columns.map((column) => el('td', look(column), column.cell(row))));
    if (details) makeExpandable(line, () => details(row));
    return line;
  }

  function draw() {
    const matching = sorted.filter((row) => {
      const haystack = text?.(row).toLowerCase() ?? '';
      return words.every((word) => haystack.includes(word));
    });
    const status = matching.length < rows.length && `${digits(matching.length)} of ${digits(rows.length)} match`;
    foot.replaceChildren(
      inBatches(body, matching, ROWS_PER_BATCH, rowView), el('span', { role: 'status' }, status));
  }

  draw();
  const table = el('table', {}, el('thead', {}, el('tr', {}, headers)), body);
  return {
    view: el('div', { class: 'card' }, el('div', { class: 'scroller' }, table), foot),
    filter: (/** @type {string} */ query) => {
      words = query.split(/\s+/);
      draw();
    },
  };
}

/** @type {(line: HTMLTableRowElement, content: () => HTMLElement) => void} */
function makeExpandable(line, content) {
  const first = line.cells[0];
  const toggle = button([...first.childNodes], () => {
    const open = toggle.getAttribute('aria-expanded') === 'true';
    toggle.setAttribute('aria-expanded', String(!open));
    if (open) {
      line.nextElementSibling?.remove();
    } else {
      line.after(el('tr', { class: 'details' }, el('td', { colspan: String(line.cells.length) }, content())));
    }
  }, 'expand');
  toggle.setAttribute('aria-expanded', 'false');
  first.append(toggle);
}

/**
 * A column that shows the size above the count, and sorts by the size and then by the count.
 * @template {object} Row
 * @param {string} title
 * @param {(row: Row) => Amount} amount
 * @returns {Column<Row>}
 */
function amountColumn(title, amount) {
  return {
    title,
    key: (row) => (amount(row).bytes ?? 0) + 1 - 1 / (1 + amount(row).blocks),
    cell: (row) => {
      const { blocks, bytes } = amount(row);
      if (blocks === 0) return el('span', { class: 'muted' }, '–');
      const estimated = 'estimated' in row && row.estimated === true;
      const about = estimated ? '~' : '';
      return el('span', { title: exactly(amount(row), estimated) },
        bytes === null ? 'no size' : about + size(bytes), el('small', {}, about + count(blocks, 'block')));
    },
  };
}

/**
 * @template Row
 * @param {string} title
 * @param {(row: Row) => string} key
 * @param {(text: string) => Child} view
 * @returns {Column<Row>}
 */
function textColumn(title, key, view = (text) => text) {
  return { title, key, cell: (row) => view(key(row)), wide: view === frameView };
}
