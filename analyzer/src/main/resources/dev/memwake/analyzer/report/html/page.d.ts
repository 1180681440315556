// The page's data, as Page.java writes it. It is the report of docs/json.md, of which only the
// members that the scripts read are here, with a few more.

/** An index into Page.frames. */
type Frame = number;

/** Root first. It is empty if the blocks are lost, and null if their holder is not known. */
type HeldBy = string[] | null;

interface Page {
  verdict: 'clean' | 'findings' | 'inconclusive';
  gaps: { code: string; message: string; couldHideFinding: boolean }[];
  notes: string[];
  findings: Finding[];
  suppressions: (Amount & { file: string; line: number; rule: string; findings: number })[];
  baseline: { findings: FindingChange[]; sites: SiteChange[] } | null;
  live: LiveRow[];
  peak: Amount & { atSeconds: number; estimated: boolean };
  resident: { first: ResidentSample; last: ResidentSample; processes: number; runs: string[] } | null;
  timeline: {
    stepNanos: number;
    bytesBySource: Record<string, number[]>;
    unsizedBlocksBySource: Record<string, number[]>;
    residentBytes: number[];
    residentBytesByPart: Record<string, (number | null)[]>;
  };
  runs: Run[];
  blocksComplete?: boolean;
  blocks?: Block[];

  headline: string;
  excuses: string;
  start: string;
  seconds: number;
  partTitles: Record<string, string>;
  residentNotes: string[];
  stacks: Usage[];
  frames: { text: string; own: boolean; inC: boolean }[];
}

interface Run {
  id: string;
  tracker: string;
  pid: number | null;
  start: string;
  seconds: number;
  ending: string;
  limit: { bytes: number; usedBytes: number } | null;
}

interface Amount {
  blocks: number;
  bytes: number | null;
  /** In a total that the scripts made: how many of the blocks have no size. */
  unsized?: number;
}

interface Ages {
  youngestSeconds: number;
  medianSeconds: number;
  oldestSeconds: number;
}

interface Finding extends Amount {
  kind: string;
  source: string;
  fingerprint: string;
  message: string;
  site: string;
  location: string;
  lines: (Amount & { location: string })[];
  estimated: boolean;
  occurrences: number;
  growth: { beganSeconds: number; ages: Ages | null } | null;
  advice: string[];
  variants: Variant[];
}

interface Variant extends Amount {
  cause: string;
  test: string | null;
  type: string | null;
  size: number | null;
  offset: number | null;
  length: number | null;
  memory: { offset: number; hex: string } | null;
  heldBy: HeldBy;
  history: string[];
  steps: { verb: string; traceBy: string | null; traceThrough: Frame[]; traceAt: Frame[] }[];
}

interface LiveRow extends Amount {
  site: string;
  source: string;
  state: string;
  reason: string;
  estimated: boolean;
  heldBy: HeldBy;
  ages: Ages | null;
  stacks: (Amount & { handledBy: string | null; handledThrough: Frame[]; handledAt: Frame[] })[];
}

interface ResidentSample {
  residentBytes: number;
  parts: Record<string, number | null>;
}

interface Extent extends Amount {
  text: string;
  bytesPerSecond?: number;
  blocksPerSecond?: number;
}

interface FindingChange {
  change: string;
  kind: string;
  fingerprint: string;
  site: string;
  location: string;
  before: Extent | null;
  after: Extent | null;
}

interface SiteChange {
  location: string;
  source: string;
  estimated: boolean;
  before: Amount;
  after: Amount;
}

type Measure = 'leaked' | 'excused' | 'live' | 'peak' | 'allocated';

interface Usage extends Record<Measure, Amount> {
  site: string;
  location: Frame;
  source: string;
  through: Frame[];
  frames: Frame[];
  estimated: boolean;
}

interface Block {
  address: string | null;
  size: number | null;
  ageSeconds: number;
  state: string;
  source: string;
  site: Frame;
  location: Frame;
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

/** What a view has left out, behind a control. */
interface Fold {
  /** In lower case. */
  text: () => string;
  /** Shows the parts that have the word. */
  open: (word: string) => void;
}

interface Site extends Record<Measure, Amount> {
  key: string;
  location: string;
  source: string;
  estimated: boolean;
  states: string[];
  rows: LiveRow[];
  aged: LiveRow | undefined;
  stacks: Usage[];
}

interface Series {
  name: string;
  /** The variable that holds it. */
  colour: string;
  /** Null where it was not measured. */
  values: (number | null)[];
}

interface Unit {
  /** The distances that an axis may have between its ticks. */
  steps: number[];
  format: (value: number) => string;
  /** An axis goes up to this at least, so that next to nothing does not fill the chart. */
  least: number;
}

interface Chart {
  title: string;
  series: Series[];
  /** Null where nothing was recorded. */
  totals: (number | null)[];
  unit: Unit;
  height: number;
  marks: Mark[];
}

/** A moment, a stretch of time, or a level. Times are in seconds. */
interface Mark {
  look: string;
  label: string;
  from?: number;
  to?: number;
  level?: number;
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

// The part of uPlot that the charts use.

declare class uPlot {
  constructor(options: object, data: number[][], target: HTMLElement);
  static paths: { stepped(options: { align: 1 | -1 }): unknown };
  over: HTMLElement;
  data: number[][];
  cursor: { idx?: number | null };
  scales: Record<string, { min: number; max: number }>;
  redraw(): void;
  setCursor(place: { left: number; top: number }, fire: boolean, publish: boolean): void;
  setScale(scale: string, range: { min: number; max: number }): void;
  setSize(size: { width: number; height: number }): void;
  valToPos(value: number, scale: string): number;
}
