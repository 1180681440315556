// The tree behind the flame graph. A node's children are worked out only when they are drawn.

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
    const stacks = page.stacks.filter((stack) => this.weight(stack) > 0);
    /** @type {Call} */
    this.root = { frame: null, name: 'all', parent: null, depth: 0, stacks, value: this.weigh(stacks) };
  }

  /** @param {Usage} stack */
  weight(stack) {
    return stack[this.measure][this.unit] ?? 0;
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
  step({ frames, source }, depth) {
    const index = this.sitesFirst ? depth - 1 : frames.length - 1 - depth;
    return index === -1 ? source : frames[index];
  }

  /** @type {(parent: Call, step: number | string) => Call} */
  child(parent, step) {
    const [frame, name] = typeof step === 'number' ? [step, page.frames[step].text] : [null, step];
    return { frame, name, parent, depth: parent.depth + 1, stacks: [], value: 0 };
  }

  /** @param {Call} call */
  describe({ stacks, value }) {
    const amount = total(stacks.map((stack) => stack[this.measure]));
    return `${exactly(amount, stacks.some((stack) => stack.estimated))}, ${percent(value, this.root.value)}`;
  }
}
