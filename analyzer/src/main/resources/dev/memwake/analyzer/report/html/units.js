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
  const power = Math.min(6, Math.floor(Math.log2(Math.abs(bytes)) / 10));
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
  };
}

/** @type {(amount: Amount, estimated: boolean) => string} */
function exactly({ blocks, bytes }, estimated) {
  const about = estimated ? 'an estimated ' : '';
  if (bytes === null) return `${about}${count(blocks, 'block')} of unknown size`;
  return `${about}${estimated ? size(bytes) : count(bytes, 'byte')} in ${count(blocks, 'block')}`;
}
