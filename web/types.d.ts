/* The data of a page, as src/html writes it. */

type Value = string | number | null;

/** A value, or one with the mark of an estimate or a lower bound. */
type Cell = Value | [Value, string];

/** Cells of the types "code" and "path" are indices into the page's names and paths. */
type Column = [name: string, title: string | null, type: string];

interface Table {
  view?: string;
  title: string;
  columns: Column[];
  rows: Cell[][];
  omitted: number;
  heading?: string | null;
  note?: string | null;
  ifEmpty?: string | null;
  warnings?: string[];
}

/** The seconds of one rank, or the least, mean and most of a group. */
type Bar = number | [number, number, number] | null;

type Line = [path: number, file: number, line: number, time: number, estimated: number,
             isCallSite: number];

interface TreeTable extends Table {
  spreads: [path: number, ...bars: Bar[]][];
  lines: Line[];
  omittedLines: number;
  files: { name: string; fault: string | null; text: [number, string][] }[];
}

interface Curve {
  source: string;
  transport: string | null;
  device: string | null;
  object: string | null;
  name: string;
  unit: string | null;
  host: string;
  rank?: number;
  /** How many readings each point stands for. */
  step: number;
  /** 1 if the values are running totals. */
  counts: number;
  points: [time: number, value: number][];
}

interface SeriesTable extends Table {
  ranks: string;
  curves: Curve[];
}

/** Times are nanoseconds. Lanes count from 1 where they are referred to; 0 is one not shown. */
interface Timeline {
  /** Absent if the trace could not be read. */
  lanes?: Lane[];
  /** Five numbers each: the two lanes, the start, the duration and the bytes. */
  messages: number[];
  /** Of the critical path. Three numbers each: the lane, the start and the duration. */
  legs: number[];
  bin: number;
  shortest: number;
  shortestLeg: number;
  messageStep: number;
  omittedLanes: number;
  warnings: string[];
}

interface Lane {
  rank: number;
  thread: number;
  /** Of a device's track. */
  label: string | null;
  start: number;
  end: number;
  /** The percentage of each bin that was spent in communication. */
  load: number[];
  /** Five numbers each: the path, the depth, the start, the duration and the number of polls. */
  slices: number[];
}

interface Run {
  opened: string;
  command: string | null;
  began: number;
  selection: string | null;
  size: number;
  /** Ranks in a bar, or in a row of the heat map. */
  group: number;
}

interface PageData {
  version: string;
  /** A page has either a title and warnings, and is a list of tables, or a run. */
  title?: string;
  run?: Run;
  warnings?: string[];
  tables: Table[];
  timeline?: Timeline;
  names: [brief: string, full?: string][];
  /** Path N is element N - 1. */
  paths: [parent: number, name: number, kind: string][];
}
