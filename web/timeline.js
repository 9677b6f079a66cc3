/* The page of the timeline: zooming, moving and selecting. */

import { legendOfKinds, onWidth, styleValue, swatch } from "./charts.js";
import { data, kindOf, pathText } from "./data.js";
import { absent, card, h, remark, warningList } from "./dom.js";
import { count, counted, seconds } from "./format.js";
import { firstAfter } from "./lanes.js";
import { chooser, go, linkTo, remember, setting } from "./state.js";
import { GUTTER, MOST_ARROWS, Painter } from "./timeline_painter.js";

const NARROWEST_WINDOW = 200; /* nanoseconds */

class Viewer {
  /** @param {Timeline} timeline */
  constructor(timeline) {
    this.painter = new Painter(timeline, setting("rows") === "stacks");
    /**
     * Where a drag began and has got to.
     * @type {number[] | null}
     */
    this.drag = null;
    this.readout = h("p", { id: "slice", class: "readout", "aria-live": "polite" });
    this.status = h("span", { id: "window", class: "faint" });
    this.canvas = h("canvas", {
      id: "lanes",
      tabindex: 0,
      role: "img",
      "aria-label": "Timeline; plus and minus zoom, arrow keys move",
      keydown: (event) => this.press(event),
      wheel: (event) => this.turn(event),
      pointerdown: (event) => this.grab(event),
      pointermove: (event) => this.pull(event),
      pointerup: (event) => this.release(event),
    });
    this.element = h("div", {}, this.canvas);
    onWidth(this.element, (width) => {
      this.painter.width = width;
      this.show(
        1e9 * Number(setting("from")) || 0,
        1e9 * Number(setting("to")) || this.painter.end,
      );
    });
  }

  /** @param {number} from @param {number} to */
  show(from, to) {
    const { painter } = this;
    const length = Math.min(painter.end, Math.max(NARROWEST_WINDOW, to - from));
    painter.from = Math.round(Math.max(0, Math.min(from, painter.end - length)));
    painter.to = painter.from + Math.round(length);
    const isAll = length === painter.end;
    remember({ from: isAll ? "" : painter.from / 1e9, to: isAll ? "" : painter.to / 1e9 });
    const messages = painter.messagesInWindow().length;
    const hint = messages > MOST_ARROWS ? "; zoom in to see them" : "";
    this.status.textContent = `${seconds(length / 1e9)}, ${counted(messages, "message")}${hint}`;
    this.draw();
  }

  /** @param {number} factor @param {number} pivot */
  zoom(factor, pivot = (this.painter.from + this.painter.to) / 2) {
    this.show(
      pivot - (pivot - this.painter.from) * factor,
      pivot + (this.painter.to - pivot) * factor,
    );
  }

  /** @param {number} fraction Of the window. */
  shift(fraction) {
    const { from, to } = this.painter;
    this.show(from + fraction * (to - from), to + fraction * (to - from));
  }

  /** The URL names the selection by its track, its row and a moment. */
  selection() {
    const [index, depth, time] = setting("slice").split("-").map(Number);
    const track = this.painter.ordered[index];
    const row = track?.rows[depth] ?? [];
    const span = row[firstAfter(row, time)];
    return span?.left <= time ? { track, depth, span } : null;
  }

  draw() {
    const { painter } = this;
    const pen = painter.paint(this.canvas, {
      messages: !setting("no-messages"),
      critical: !setting("no-critical"),
    });
    pen.strokeStyle = pen.fillStyle = styleValue("text");
    pen.lineWidth = 2;
    const selection = this.selection();
    if (selection) {
      const { track, depth, span } = selection;
      const [left, width] = painter.extent(span.left, span.right);
      if (width)
        pen.strokeRect(left, track.top + depth * painter.rowHeight, width, painter.rowHeight);
      this.readout.replaceChildren(
        h(
          "a",
          { href: linkTo({ page: "tree", path: span.path, mode: "", q: "" }) },
          pathText(span.path, 4),
        ),
        ` on rank ${track.lane.rank}: ${seconds((span.end - span.start) / 1e9)}`,
        ` from ${(span.start / 1e9).toFixed(6)} s`,
        span.polls ? `, ${counted(span.polls, "poll")}` : "",
      );
    } else {
      this.readout.textContent =
        "Drag to zoom, and click to select. " +
        "Keys: + and − zoom, ← and → move, ↑ and ↓ select, 0 shows all.";
    }
    pen.globalAlpha = 0.15;
    if (this.drag) pen.fillRect(this.drag[0], 0, this.drag[1] - this.drag[0], painter.height);
  }

  /** @param {number} index @param {number} depth @param {number} time */
  select(index, depth, time) {
    remember({ slice: index < 0 ? "" : [index, depth, Math.round(time)].join("-") });
    this.draw();
  }

  /**
   * Selects what the next row holds in the middle of the window.
   * @param {number} step
   */
  climb(step) {
    const { ordered, from, to } = this.painter;
    const rows = ordered.flatMap((track, index) => track.rows.map((_, depth) => [index, depth]));
    const at = rows.findIndex((row) => setting("slice").startsWith(`${row.join("-")}-`));
    const [index, depth] = rows[Math.max(0, Math.min(rows.length - 1, at + step))];
    this.select(index, depth, (from + to) / 2);
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    /** @type {Record<string, () => void>} */
    const actions = {
      "+": () => this.zoom(0.5),
      "=": () => this.zoom(0.5),
      "-": () => this.zoom(2),
      0: () => this.show(0, Infinity),
      ArrowLeft: () => this.shift(-0.2),
      ArrowRight: () => this.shift(0.2),
      ArrowUp: () => this.climb(-1),
      ArrowDown: () => this.climb(1),
    };
    if (!(event.key in actions) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    actions[event.key]();
  }

  /**
   * The plain wheel is left to scroll the page.
   * @param {WheelEvent} event
   */
  turn(event) {
    if (event.ctrlKey) this.zoom(event.deltaY < 0 ? 0.8 : 1.25, this.painter.timeAt(event.offsetX));
    else if (Math.abs(event.deltaX) > Math.abs(event.deltaY))
      this.shift(event.deltaX / this.painter.width);
    else return;
    event.preventDefault();
  }

  /** @param {PointerEvent} event */
  grab(event) {
    if (event.offsetX < GUTTER || event.button) return;
    this.drag = [event.offsetX, event.offsetX];
    this.canvas.setPointerCapture(event.pointerId);
  }

  /** @param {PointerEvent} event */
  pull(event) {
    if (!this.drag) return;
    this.drag[1] = event.offsetX;
    this.draw();
  }

  /** @param {PointerEvent} event */
  release({ offsetX, offsetY }) {
    if (!this.drag) return;
    const { painter } = this;
    const ends = [this.drag[0], offsetX].sort((a, b) => a - b);
    this.drag = null;
    if (ends[1] - ends[0] > 4) {
      this.show(painter.timeAt(ends[0]), painter.timeAt(ends[1]));
      return;
    }
    const index = painter.ordered.findIndex(
      ({ top, height }) => offsetY >= top && offsetY < top + height,
    );
    this.select(
      index,
      Math.floor((offsetY - painter.ordered[index]?.top) / painter.rowHeight),
      painter.timeAt(offsetX),
    );
  }
}

/** @param {Timeline} timeline */
function timelineNotes(timeline) {
  const ranks = new Set(timeline.lanes?.map(({ rank }) => rank)).size;
  const size = data.run?.size ?? 1;
  const cuts = [
    ranks < size &&
      `It shows ${count(ranks)} of ${count(size)} ranks, and the messages among them; ` +
        `--ranks chooses others.`,
    timeline.omittedLanes && `It leaves out ${counted(timeline.omittedLanes, "further thread")}.`,
    timeline.shortest &&
      `It leaves out what lasted less than ${seconds(timeline.shortest / 1e9)}; the strip ` +
        "above each lane is the share of time in all calls of communication.",
    timeline.messageStep > 1 && `It has one in ${count(timeline.messageStep)} of the messages.`,
    timeline.shortestLeg &&
      `It leaves out stretches of the critical path under ${seconds(timeline.shortestLeg / 1e9)}.`,
  ].filter(Boolean);
  return [
    remark(
      "The critical path is the chain of work that sets the run's length. A message ends in " +
        "a dot. The program's functions are inferred from samples and calls; pale " +
        "stretches are outside measured calls, in no known function.",
    ),
    cuts.length &&
      remark(`This timeline is reduced. ${cuts.join(" ")} 'sonde export --to perfetto' keeps all.`),
  ];
}

/** @param {string} name @param {(string | Node)[]} label */
function layerButton(name, ...label) {
  const click = () => go({ [`no-${name}`]: setting(`no-${name}`) ? "" : 1 });
  return h(
    "button",
    { id: `layer-${name}`, "aria-pressed": String(!setting(`no-${name}`)), click },
    label,
  );
}

export function timelineCard() {
  const { timeline } = data;
  if (!timeline?.lanes?.length) {
    return card(
      "Timeline",
      (timeline?.warnings.length
        ? timeline.warnings
        : ["a timeline needs a trace; record one with 'sonde run --trace'"]
      ).map(absent),
    );
  }
  const viewer = new Viewer(timeline);
  const paths = new Set(
    timeline.lanes.flatMap(({ slices }) => slices.filter((path, index) => path && index % 5 === 0)),
  );
  return h(
    "section",
    { class: "card" },
    h(
      "div",
      { class: "tools" },
      chooser("rows", { calls: "Innermost call", stacks: "Call stacks" }),
      h(
        "div",
        { class: "chooser" },
        h("button", { id: "closer", "aria-label": "Zoom in", click: () => viewer.zoom(0.5) }, "+"),
        h("button", { id: "farther", "aria-label": "Zoom out", click: () => viewer.zoom(2) }, "−"),
        h("button", { id: "whole", click: () => viewer.show(0, Infinity) }, "Show all"),
      ),
      layerButton("messages", "Messages"),
      layerButton("critical", swatch("critical"), "Critical path"),
      viewer.status,
    ),
    viewer.readout,
    viewer.element,
    legendOfKinds([...paths].map(kindOf)),
    warningList(timeline.warnings),
    timelineNotes(timeline),
  );
}
