// Numbers as people read them, the same in every locale.

const GROUPED = new Intl.NumberFormat('en-US');

/** @param {number} value */
function digits(value) {
  return GROUPED.format(value);
}

/** @type {(value: number, noun: string) => string} */
function count(value, noun) {
  return `${digits(value)} ${noun}${value === 1 ? '' : 's'}`;
}

/** @param {number} bytes */
function size(bytes) {
  if (Math.abs(bytes) < 1024) return `${Math.round(bytes)} B`;
  // The factor keeps a size that would round up to 1024.0 from staying in the smaller unit.
  const power = Math.min(6, Math.floor(Math.log2(Math.abs(bytes) * (1024 / 1023.95)) / 10));
  return `${(bytes / 1024 ** power).toFixed(1)} ${'KMGTPE'[power - 1]}iB`;
}

/** @param {number} seconds */
function time(seconds) {
  const minutes = Math.floor(seconds / 60);
  if (minutes >= 60) return `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
  if (minutes >= 2) return `${minutes} min ${Math.floor(seconds % 60)} s`;
  return seconds < 1 ? `${Math.floor(seconds * 1000)} ms` : `${seconds.toFixed(1)} s`;
}

/** @type {(part: number, whole: number) => string} */
function percent(part, whole) {
  const share = (100 * part) / whole;
  return share > 0 && share < 0.1 ? 'under 0.1%' : `${share.toFixed(1)}%`;
}

/**
 * The bytes are unknown only if no block has a size.
 * @param {Amount[]} amounts
 * @returns {Amount}
 */
function total(amounts) {
  const some = amounts.filter((amount) => amount.blocks > 0);
  const sized = some.length === 0 || some.some((amount) => amount.bytes !== null);
  return {
    blocks: some.reduce((sum, amount) => sum + amount.blocks, 0),
    bytes: sized ? some.reduce((sum, amount) => sum + (amount.bytes ?? 0), 0) : null,
    unsized: some.reduce((sum, amount) => sum + (amount.bytes === null ? amount.blocks : amount.unsized ?? 0), 0),
  };
}

/**
 * Such as "501 blocks, 500 of unknown size", to stand beside the bytes of the others.
 * @param {Amount} amount
 */
function blockCount({ blocks, bytes, unsized }) {
  return count(blocks, 'block') + (bytes !== null && unsized ? `, ${digits(unsized)} of unknown size` : '');
}

/** @type {(amount: Amount, estimated: boolean) => string} */
function exactly(amount, estimated) {
  const about = estimated ? 'an estimated ' : '';
  if (amount.bytes === null) return `${about}${blockCount(amount)} of unknown size`;
  return `${about}${estimated ? size(amount.bytes) : count(amount.bytes, 'byte')} in ${blockCount(amount)}`;
}
