// The tree behind the flame graph. A node's children are worked out only when they are drawn.

/** Among bytes, the blocks of unknown size share this much of the width, so that they stay in sight. */
const UNSIZED_SHARE = 0.2;

const liveRowsBySite = cached((/** @type {Page} */ { live }) => bySite(live));

/** The frames that last handled a site's buffers. Its findings show them, but they allocated nothing. */
const handlersOf = cached((/** @type {Usage} */ stack) => [...new Set([
  stack.location,
  ...(liveRowsBySite(page).get(siteKey(stack)) ?? [])
    .flatMap((row) => row.stacks)
    .flatMap((share) => [...share.handledThrough, ...share.handledAt]),
])]);

/**
 * The stacks that have each word somewhere.
 * @param {string[]} words
 */
function stacksMatching(words) {
  return new Set(words.length === 0 ? [] : page.stacks.filter((stack) => hasEveryWord(words, [
    stack.source.toLowerCase(),
    ...[...stack.through, ...stack.frames, ...handlersOf(stack)].map(searchTextOf),
  ])));
}

class CallTree {
  /**
   * @param {Measure} measure
   * @param {'bytes' | 'blocks'} unit
   * @param {boolean} sitesFirst whether the tree runs from each site out to its callers
   */
  constructor(measure, unit, sitesFirst) {
    this.measure = measure;
    this.unit = unit;
    this.sitesFirst = sitesFirst;
    this.total = total(page.stacks.map((stack) => stack[measure]));
    const { bytes, unsized } = this.total;
    this.unsizedWeight = bytes && unsized ? (bytes * UNSIZED_SHARE) / (1 - UNSIZED_SHARE) / unsized : 1;
    const stacks = page.stacks.filter((stack) => this.weight(stack) > 0);
    /** @type {Call} */
    this.root = { frame: null, name: 'all', parent: null, depth: 0, stacks, value: this.weigh(stacks) };
  }

  /** @param {Usage} stack */
  weight(stack) {
    const amount = stack[this.measure];
    return amount[this.unit] ?? amount.blocks * this.unsizedWeight;
  }

  /** @param {Usage[]} stacks */
  weigh(stacks) {
    return stacks.reduce((sum, stack) => sum + this.weight(stack), 0);
  }

  /**
   * Largest first.
   * @param {Call} parent
   */
  children(parent) {
    if (!parent.children) {
      /** @type {Map<number | string, Call>} */
      const byStep = new Map();
      for (const stack of parent.stacks) {
        const step = this.step(stack, parent.depth);
        if (step === undefined) continue;
        const child = byStep.get(step) ?? this.child(parent, step);
        child.stacks.push(stack);
        child.value += this.weight(stack);
        byStep.set(step, child);
      }
      parent.children = [...byStep.values()].sort((a, b) => b.value - a.value);
    }
    return parent.children;
  }

  /**
   * A frame, or the source, which lies beyond the newest frame.
   * @param {Usage} stack
   * @param {number} depth
   * @returns {number | string | undefined}
   */
  step({ through, frames, source }, depth) {
    if (this.sitesFirst) return depth === 0 ? source : frames[depth - 1];
    const index = frames.length - 1 - depth;
    return index >= 0 ? frames[index] : index + through.length === -1 ? source : through[index + through.length];
  }

  /**
   * What a search reads of one box. That of a site also answers for the frames that have no box.
   * @type {(call: Call, stack: Usage) => string[]}
   */
  searchTexts({ frame, name, depth }, stack) {
    if (frame === null) return [name.toLowerCase()];
    const isSite = depth === (this.sitesFirst ? 2 : stack.frames.length);
    return [frame, ...(isSite ? [...handlersOf(stack), ...(this.sitesFirst ? stack.through : [])] : [])].map(searchTextOf);
  }

  /** @type {(parent: Call, step: number | string) => Call} */
  child(parent, step) {
    const [frame, name] = typeof step === 'number' ? [step, page.frames[step].text] : [null, step];
    return { frame, name, parent, depth: parent.depth + 1, stacks: [], value: 0 };
  }

  /** @param {Call} call */
  describe({ stacks }) {
    const amount = total(stacks.map((stack) => stack[this.measure]));
    const part = amount[this.unit];
    const share = part ? `, ${percent(part, this.total[this.unit] ?? part)}` : '';
    return exactly(amount, stacks.some((stack) => stack.estimated)) + share;
  }
}
