// The bytes round damage, as a hex dump that tells the block from its guards.

const BYTES_PER_ROW = 16;

/** @type {(kind: string, variant: Variant) => HTMLElement | null} */
function memoryView(kind, { memory, size: blockSize, offset, length }) {
  if (!memory) return null;
  const freed = kind === 'use-after-free';

  /** @type {(at: number, hex: string) => string} */
  const role = (at, hex) => {
    const guard = at < 0 || (blockSize !== null && at >= blockSize);
    const inRange = offset !== null && at >= offset && at < offset + (length ?? 0);
    // The range runs from the first bad byte to the last, and may have whole ones between.
    if (hex === '??' || (inRange && hex !== (guard ? 'ef' : 'cd'))) return 'damaged';
    return guard ? 'guard' : 'block';
  };

  /** @type {string[]} */
  const bytes = memory.hex.toLowerCase().match(/../g) ?? [];
  const rows = [];
  for (let first = 0; first < bytes.length; first += BYTES_PER_ROW) {
    const start = memory.offset + first;
    const row = bytes.slice(first, first + BYTES_PER_ROW);
    const cells = row.map((hex, i) =>
      el('span', { class: `byte ${role(start + i, hex)}`, title: `offset ${start + i}` }, hex));
    const letters = row.map((hex, i) => el('span', { class: role(start + i, hex) }, asLetter(hex)));
    rows.push(el('div', { class: 'dump-row' },
      el('span', { class: 'offset' }, String(start)),
      el('span', { class: 'bytes' }, cells),
      el('span', { class: 'letters' }, letters)));
  }
  const key = { block: freed ? 'freed block, filled with cd' : 'block', guard: 'guard, filled with ef', damaged: 'damaged' };
  return el('div', { class: 'memory' },
    el('h4', {}, 'Memory, by offset from the start of the block'),
    el('div', { class: 'dump' }, rows),
    el('p', { class: 'dump-key' }, Object.entries(key).map(([look, meaning]) =>
      el('span', {}, el('i', { class: `byte ${look}` }), meaning))),
    bytes.includes('??') && el('p', { class: 'dump-key' },
      '?? is a byte of the program’s that is not zero. To see such bytes, record with contents=on.'));
}

/** @param {string} hex */
function asLetter(hex) {
  const code = parseInt(hex, 16);
  return code >= 0x20 && code < 0x7f ? String.fromCharCode(code) : '·';
}
