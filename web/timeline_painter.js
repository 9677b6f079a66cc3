/* Lays out and paints the timeline for a window of time. */

import { COLOUR_NAMES, penFor, roundStep, styleValue } from "./charts.js";
import { briefName, nameOf } from "./data.js";
import { firstAfter, innermostRow, stackRows, tuples } from "./lanes.js";

export const GUTTER = 118;
export const MOST_ARROWS = 1200;
const [RULER, STRIP, LANE_GAP] = [38, 6, 12];
const TALLEST = 15000; /* pixels; browsers refuse much larger canvases */

/**
 * @typedef {{lane: Lane, rows: import("./lanes.js").Span[][], top: number, height: number}} Track
 */

export class Painter {
  /** @param {Timeline} timeline @param {boolean} withStacks */
  constructor(timeline, withStacks) {
    const lanes = timeline.lanes ?? [];
    this.timeline = timeline;
    this.withStacks = withStacks;
    this.rowHeight = withStacks ? 15 : lanes.length > 12 ? 16 : 34;
    const mostRows = Math.floor((TALLEST / lanes.length - STRIP - LANE_GAP) / this.rowHeight);
    /**
     * By lane.
     * @type {Track[]}
     */
    this.tracks = lanes.map((lane) => {
      const rows = withStacks ? stackRows(lane, mostRows) : innermostRow(lane);
      return { lane, rows, top: 0, height: rows.length * this.rowHeight };
    });
    this.ordered = [...this.tracks].sort(
      ({ lane: a }, { lane: b }) =>
        a.rank - b.rank ||
        Number(Boolean(a.label)) - Number(Boolean(b.label)) ||
        a.thread - b.thread,
    );
    this.height = RULER;
    for (const track of this.ordered) {
      track.top = this.height + STRIP;
      this.height = track.top + track.height + LANE_GAP;
    }
    this.messages = tuples(timeline.messages, 5);
    this.legs = tuples(timeline.legs, 3);
    this.end = Math.max(1, ...lanes.map(({ end }) => end));
    this.from = 0;
    this.to = this.end;
    this.width = GUTTER + 1;
  }

  /** @param {number} time */
  x(time) {
    return GUTTER + ((time - this.from) / (this.to - this.from)) * (this.width - GUTTER);
  }

  /** @param {number} x */
  timeAt(x) {
    return this.from + ((x - GUTTER) / (this.width - GUTTER)) * (this.to - this.from);
  }

  /**
   * Within the window.
   * @param {number} start
   * @param {number} end
   */
  extent(start, end) {
    const left = this.x(Math.max(start, this.from));
    return [left, Math.max(0, this.x(Math.min(end, this.to)) - left)];
  }

  /** @param {CanvasRenderingContext2D} pen */
  paintRuler(pen) {
    const step = roundStep(this.to - this.from, (this.width - GUTTER) / 100);
    const decimals = Math.max(0, 9 - Math.floor(Math.log10(step)));
    pen.textAlign = "center";
    for (let time = Math.ceil(this.from / step) * step; time <= this.to; time += step) {
      pen.fillStyle = styleValue("line");
      pen.fillRect(Math.round(this.x(time)), RULER - 6, 1, this.height);
      pen.fillStyle = styleValue("faint");
      pen.fillText(
        `${(time / 1e9).toFixed(decimals)} s`,
        Math.min(this.x(time), this.width - 30),
        RULER - 14,
      );
    }
    pen.fillText("time since the start", (GUTTER + this.width) / 2, 7);
    pen.textAlign = "left";
  }

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {Track} track
   * @param {Record<string, string>} colours
   */
  paintGround(pen, { lane, top, height }, colours) {
    const label = lane.label ?? (lane.thread ? `thread ${lane.thread}` : "");
    pen.fillStyle = colours.text;
    pen.fillText(
      `rank ${lane.rank}${label && `, ${label}`}`,
      0,
      top + Math.min(height, 34) / 2,
      GUTTER - 6,
    );
    const [left, width] = this.extent(lane.start, lane.end);
    pen.fillStyle = lane.label ? colours.other : colours.compute;
    pen.globalAlpha = this.withStacks ? 0.12 : 0.45;
    pen.fillRect(left, top, width, height);
    pen.globalAlpha = 1;
    pen.fillStyle = colours.mpi;
    if (!this.timeline.shortest) return;
    lane.load.forEach((load, bin) => {
      const [start, length] = this.extent(bin * this.timeline.bin, (bin + 1) * this.timeline.bin);
      pen.fillRect(start, top - 1, length, (-STRIP * load) / 100);
    });
  }

  /**
   * Spans narrower than a pixel blend.
   * @param {CanvasRenderingContext2D} pen
   * @param {Track} track
   * @param {Record<string, string>} colours
   */
  paintSpans(pen, track, colours) {
    track.rows.forEach((row, depth) => {
      const top = track.top + depth * this.rowHeight;
      const height = this.rowHeight - (track.rows.length > 1 ? 1 : 0);
      for (let i = firstAfter(row, this.from); i < row.length && row[i].left < this.to; i++) {
        const [left, width] = this.extent(row[i].left, row[i].right);
        pen.fillStyle = colours[row[i].colour];
        pen.fillRect(left, top, width > 8 ? width - 0.5 : width, height);
        if (width < 44) continue;
        const [name, room] = [briefName(nameOf(row[i].path)), Math.floor((width - 8) / 6.8)];
        pen.fillStyle = colours.ink;
        pen.fillText(
          name.length > room ? `…${name.slice(1 - room)}` : name,
          left + 3,
          top + height / 2 + 1,
          width - 6,
        );
      }
    });
  }

  messagesInWindow() {
    return this.messages.filter(
      ([, , start, length]) => start <= this.to && start + length >= this.from,
    );
  }

  /** @param {CanvasRenderingContext2D} pen */
  paintMessages(pen) {
    const messages = this.messagesInWindow();
    if (messages.length > MOST_ARROWS) return;
    const anchor = (/** @type {number} */ lane) =>
      this.tracks[lane - 1].top + this.tracks[lane - 1].height - this.rowHeight / 2;
    pen.strokeStyle = pen.fillStyle = styleValue("text");
    pen.globalAlpha = messages.length > 200 ? 0.3 : 0.7;
    for (const [from, to, start, length] of messages) {
      pen.beginPath();
      pen.moveTo(this.x(start), anchor(from));
      pen.lineTo(this.x(start + length), anchor(to));
      pen.stroke();
      pen.fillRect(this.x(start + length) - 2, anchor(to) - 2, 4, 4);
    }
    pen.globalAlpha = 1;
  }

  /** @param {CanvasRenderingContext2D} pen */
  paintCriticalPath(pen) {
    const below = (/** @type {number} */ lane) =>
      this.tracks[lane - 1].top + this.tracks[lane - 1].height + 1;
    const legs = this.legs.filter(
      ([, start, length]) => start <= this.to && start + length >= this.from,
    );
    pen.fillStyle = styleValue("critical");
    legs.forEach(([lane, start, length], index) => {
      if (!lane) return;
      const [left, width] = this.extent(start, start + length);
      const [before, began, lasted] = legs[index - 1] ?? [0, 0, 0];
      pen.fillRect(left, below(lane), width, 4);
      if (before && began + lasted === start && legs.length < 60)
        pen.fillRect(left - 1, below(before), 2, below(lane) - below(before));
    });
  }

  /** @param {HTMLCanvasElement} canvas @param {{messages: boolean, critical: boolean}} shown */
  paint(canvas, shown) {
    const pen = penFor(canvas, this.width, this.height);
    const colours = Object.fromEntries(
      [...Object.keys(COLOUR_NAMES), "text", "ink"].map((name) => [name, styleValue(name)]),
    );
    this.paintRuler(pen);
    for (const track of this.tracks) {
      this.paintGround(pen, track, colours);
      this.paintSpans(pen, track, colours);
    }
    pen.rect(GUTTER, 0, this.width, this.height);
    pen.clip();
    if (shown.messages) this.paintMessages(pen);
    if (shown.critical) this.paintCriticalPath(pen);
    return pen;
  }
}
