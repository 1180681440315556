// The page's data, as Page.java writes it. A frame is an index into Page.frames.

interface Page {
  verdict: 'clean' | 'findings' | 'inconclusive';
  headline: string;
  excuses: string;
  start: string;
  duration: number;
  runs: { tracker: string; pid: number; ending: string }[];
  gaps: { code: string; message: string; couldHideFinding: boolean }[];
  notes: string[];
  findings: Finding[];
  suppressions: { file: string; line: number; rule: string; findings: number; amount: Amount }[];
  baseline: Baseline | null;
  peak: { amount: Amount; at: number; estimated: boolean };
  residentNotes: string[];
  step: number;
  sources: { source: string; bytes: number[] }[];
  resident: number[];
  stacks: Usage[];
  live: { site: string; source: string; state: string; medianAge: number | null }[];
  blocks: { complete: boolean; rows: Block[] } | null;
  frames: { text: string; own: boolean }[];
}

interface Amount {
  blocks: number;
  bytes: number | null;
}

interface Finding {
  kind: string;
  source: string;
  fingerprint: string;
  headline: string;
  site: string;
  location: string;
  amount: Amount;
  estimated: boolean;
  occurrences: number;
  advice: string[];
  variants: Variant[];
}

interface Variant {
  amount: string;
  test: string | null;
  steps: { verb: string; thread: string | null; via: string | null; frames: number[] }[];
  example: Example;
}

interface Example {
  size: number | null;
  offset: number | null;
  length: number | null;
  memory: { offset: number; hex: string } | null;
  history: string[];
}

interface Baseline {
  findings: { change: string; kind: string; location: string; before: string; now: string }[];
  sites: { location: string; source: string; estimated: boolean; before: Amount; after: Amount }[];
}

type Measure = 'leaked' | 'live' | 'peak' | 'allocated';

interface Usage extends Record<Measure, Amount> {
  site: string;
  location: number;
  source: string;
  frames: number[];
  estimated: boolean;
}

interface Block {
  address: string;
  size: number | null;
  age: number;
  state: string;
  source: string;
  location: number;
}

// What the scripts make of it.

type Child = Node | string | null | false;

interface Column<Row> {
  title: string;
  cell: (row: Row) => Child | Child[];
  /** What it sorts by. Numbers sort largest first, and stand to the right. */
  key: (row: Row) => number | string;
  /** Whether it takes the room that the others leave. */
  wide?: boolean;
}

interface Site extends Record<Measure, Amount> {
  location: string;
  source: string;
  estimated: boolean;
  states: string[];
  aged: Page['live'][0] | undefined;
  stacks: Usage[];
}

interface Call {
  /** Null for the root, and for the box that names a source. */
  frame: number | null;
  name: string;
  parent: Call | null;
  depth: number;
  stacks: Usage[];
  value: number;
  children?: Call[];
}

// The part of uPlot that the timeline uses.

declare class uPlot {
  constructor(options: object, data: number[][], target: HTMLElement);
  cursor: { idx?: number | null };
  scales: Record<string, { min: number; max: number }>;
  redraw(): void;
  setCursor(place: { left: number; top: number }, fire: boolean, publish: boolean): void;
  setSize(size: { width: number; height: number }): void;
  valToPos(value: number, scale: string): number;
}
