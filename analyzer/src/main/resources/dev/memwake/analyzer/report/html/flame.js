// The flame graph. It draws only the boxes that are wide enough to see, and zooming shows the rest.

const FLAME_ROW = 22;
const NARROWEST_BOX = 4;
const NARROWEST_MATCH = 12;
const NARROWEST_LABEL = 36;
const MEASURES = { leaked: 'Leaked', excused: 'Excused', live: 'Live', peak: 'Peak', allocated: 'Allocated' };

function flameSection() {
  if (page.stacks.length === 0) return null;
  const { excused, ...always } = MEASURES;
  /** @type {Measure} */
  let measure = WORST_MEASURES.find(hasAny) ?? 'allocated';
  /** @type {'bytes' | 'blocks'} */
  let unit = page.stacks.some((stack) => stack[measure].bytes) ? 'bytes' : 'blocks';
  let order = 'callers';
  const graph = new FlameGraph(new CallTree(measure, unit, false));
  const rebuild = () => graph.show(new CallTree(measure, unit, order === 'sites'));
  return section('flame', 'Flame graph', [
    choice('Measure', hasAny('excused') ? MEASURES : always, measure, (value) => { measure = value; rebuild(); }),
    choice('Unit', { bytes: 'Bytes', blocks: 'Blocks' }, unit, (value) => { unit = value; rebuild(); }),
    choice('Order', { callers: 'Callers first', sites: 'Sites first' }, order, (value) => { order = value; rebuild(); }),
    searchBox('Search frames', (words) => graph.search(words)),
  ], graph.view);
}

class FlameGraph {
  /** @param {CallTree} tree */
  constructor(tree) {
    this.tree = tree;
    this.zoomed = tree.root;
    this.selected = tree.root;
    /** @type {string[]} */
    this.words = [];
    this.matching = stacksMatching([]);
    this.width = 0;
    /** @type {Map<Call, HTMLElement>} */
    this.boxes = new Map();
    this.area = el('div', { class: 'flame', tabindex: '0', role: 'tree', 'aria-label': 'Flame graph' });
    this.detail = el('p', { class: 'flame-detail' });
    this.matched = el('span', { class: 'flame-matched', role: 'status' });
    this.reset = button('Reset zoom', () => { this.zoom(this.tree.root); this.area.focus(); }, 'link');
    this.unsized = el('p', { class: 'hint' });
    const hint = 'Click a box to zoom. Arrow keys move, Enter zooms and Escape resets.';
    this.view = el('div', { class: 'card padded' },
      this.area,
      el('div', { class: 'flame-bar' }, this.detail, this.matched, this.reset),
      this.unsized,
      el('p', { class: 'hint' }, hint));
    this.area.addEventListener('keydown', (event) => this.press(event));
    this.area.addEventListener('mouseleave', () => this.tell(this.selected));
    new ResizeObserver(() => {
      if (this.width !== this.area.clientWidth) requestAnimationFrame(() => this.draw());
    }).observe(this.area);
  }

  /** @param {CallTree} tree */
  show(tree) {
    this.tree = tree;
    this.zoom(tree.root);
  }

  /** @param {Call} call */
  zoom(call) {
    this.zoomed = call;
    this.selected = call;
    this.draw();
  }

  /** @param {string[]} words */
  search(words) {
    this.words = words;
    this.matching = stacksMatching(words);
    this.draw();
  }

  draw() {
    const { root, measure, unit } = this.tree;
    this.width = this.area.clientWidth;
    this.boxes.clear();
    this.area.replaceChildren();
    this.area.style.height = '';
    this.reset.hidden = this.zoomed === root;
    this.matched.textContent = this.words.length > 0 ? this.describeMatches() : '';
    const { bytes, unsized } = this.tree.total;
    this.unsized.hidden = !(unit === 'bytes' && bytes && unsized);
    this.unsized.textContent = `Blocks of unknown size (${digits(unsized ?? 0)}) share ${100 * UNSIZED_SHARE}% of the width, by their count.`;
    if (root.value === 0) {
      this.detail.replaceChildren();
      const unjudged = measure === 'leaked' && unjudgedRuns().length === page.runs.length;
      this.area.append(emptyNote(unjudged ? 'Leaks were not judged.' : `There are no ${measure} ${unit} in this recording.`));
      return;
    }
    for (let above = this.zoomed.parent; above; above = above.parent) {
      this.addBox(above, 0, 1).classList.add('above');
    }
    const deepest = this.addTree(this.zoomed, 0);
    this.area.style.height = `${(deepest + 1) * FLAME_ROW}px`;
    this.select(this.boxes.has(this.selected) ? this.selected : this.zoomed);
  }

  describeMatches() {
    const { root } = this.tree;
    const stacks = root.stacks.filter((stack) => this.matching.has(stack));
    if (stacks.length > 0) return `Matched ${this.tree.describe({ ...root, stacks })}`;
    const other = Object.entries(MEASURES)
      .find(([measure]) => [...this.matching].some((stack) => stack[/** @type {Measure} */ (measure)].blocks > 0));
    return other ? `No match here, but there is one under ${other[1]}` : 'No stack that allocated matches';
  }

  /**
   * Draws a call and what is under it, and returns the greatest depth that it drew.
   * @type {(call: Call, left: number) => number}
   */
  addTree(call, left) {
    this.addBox(call, left, call.value / this.zoomed.value);
    const children = this.tree.children(call);
    const wide = children.filter((child) => (this.width * child.value) / this.zoomed.value >= NARROWEST_BOX);
    let deepest = call.depth;
    let next = left;
    for (const child of wide) {
      deepest = Math.max(deepest, this.addTree(child, next));
      next += child.value / this.zoomed.value;
    }
    if (wide.length === children.length) return deepest;
    this.addRest(call, children.slice(wide.length), next);
    return Math.max(deepest, call.depth + 1);
  }

  /**
   * One box stands for the children that are too narrow, and zooms in on the largest of them.
   * @type {(parent: Call, narrow: Call[], left: number) => void}
   */
  addRest(parent, narrow, left) {
    const stacks = narrow.flatMap((child) => child.stacks);
    const name = count(narrow.length, 'smaller frame');
    const rest = { frame: null, name, parent, depth: parent.depth + 1, stacks, value: this.tree.weigh(stacks) };
    const found = narrow.find((child) => child.stacks.some((stack) => this.matching.has(stack)));
    const box = this.addBox(rest, left, rest.value / this.zoomed.value, found ?? narrow[0]);
    box.classList.replace('origin', 'rest');
    box.classList.toggle('match', Boolean(found));
    if (found) {
      box.style.minWidth = `${NARROWEST_MATCH}px`;
      box.style.left = `min(${box.style.left}, 100% - ${NARROWEST_MATCH}px)`;
    }
  }

  /** @type {(call: Call, left: number, width: number, target?: Call) => HTMLElement} */
  addBox(call, left, width, target = call) {
    const label = call.frame === null ? call.name : frameLabel(call.name);
    const box = el('div', { class: 'box', role: 'treeitem', id: `box-${this.boxes.size}`, 'aria-level': String(call.depth + 1) }, label);
    if (call.frame !== null) {
      box.classList.add(page.frames[call.frame].own && this.tree.measure !== 'excused' ? `own-${shadeOf(label)}` : 'library');
    } else if (call.parent) {
      box.classList.add('origin');
      box.style.setProperty('--colour', `var(${sourceColour(call.name)})`);
    }
    box.classList.toggle('match', call.parent !== null && call.stacks.some((stack) =>
      this.matching.has(stack) && this.words.some((word) => hasEveryWord([word], this.tree.searchTexts(call, stack)))));
    box.classList.toggle('unlabelled', width * this.width < NARROWEST_LABEL);
    Object.assign(box.style, { left: `${100 * left}%`, width: `${100 * width}%`, top: `${call.depth * FLAME_ROW}px` });
    box.addEventListener('click', () => this.zoom(target));
    box.addEventListener('mouseenter', () => this.tell(call));
    this.boxes.set(call, box);
    this.area.append(box);
    return box;
  }

  /** @param {Call} call */
  select(call) {
    this.boxes.get(this.selected)?.removeAttribute('aria-selected');
    this.selected = call;
    const box = this.boxes.get(call);
    box?.setAttribute('aria-selected', 'true');
    box?.setAttribute('aria-label', `${call.name}, ${this.tree.describe(call)}`);
    this.area.setAttribute('aria-activedescendant', box?.id ?? '');
    this.tell(call);
  }

  /** @param {Call} call */
  tell(call) {
    if (call.value === 0) return;
    this.detail.replaceChildren(frameView(call.name), ' ', el('span', {}, this.tree.describe(call), this.tree.measure === 'excused' && ', excused'));
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const { selected } = this;
    const drawn = [...this.boxes.keys()];
    const row = drawn.filter((call) => call.depth === selected.depth);
    const move = (/** @type {Call | null | undefined} */ call) => call && this.select(call);
    const action = {
      ArrowUp: () => move(selected.parent),
      ArrowDown: () => move(drawn.find((call) => call.parent === selected)),
      ArrowLeft: () => move(row[row.indexOf(selected) - 1]),
      ArrowRight: () => move(row[row.indexOf(selected) + 1]),
      Enter: () => this.boxes.get(selected)?.click(),
      Escape: () => this.zoom(this.tree.root),
    }[event.key];
    if (!action) return;
    event.preventDefault();
    action();
    this.boxes.get(this.selected)?.scrollIntoView({ block: 'nearest' });
  }
}

/**
 * One of four shades, the same for all methods of a class.
 * @param {string} name
 */
function shadeOf(name) {
  return [...name.split('.')[0]].reduce((hash, letter) => (hash * 31 + letter.charCodeAt(0)) % 1009, 0) % 4;
}
