// The agent's actions over time, with its events and the statuses of the selected node.
import { STATUSES, STATUS_ROOM } from "./api.js";
import { byId, el, freshContext, onPick, show, showTip } from "./dom.js";
import { actionColour, actionDot, callText, themeColour } from "./format.js";

/** @import { Frame } from "./api.js" */
/** @import { AgentHistory } from "./agent_history.js" */

// In pixels, from the top.
const RULER = 18;
const NODE_LANE = [20, 6];
const NOTES = 34;
const RUNS = [42, 46];

const LEAST_LABEL = 14; // Pixels.
const FIRST_SPAN = 1200;
const LEAST_SPAN = 20;

/**
 * Empty if too little of it fits.
 * @param {CanvasRenderingContext2D} context
 * @param {string} text
 * @param {number} room Pixels.
 */
function shorten(context, text, room) {
  if (room < LEAST_LABEL) return "";
  const { width } = context.measureText(text);
  if (width <= room) return text;
  const letters = [...text];
  const kept = Math.floor((letters.length * (room - context.measureText("…").width)) / width);
  return kept < 3 ? "" : `${letters.slice(0, kept).join("")}…`;
}

export class Timeline {
  #canvas = /** @type {HTMLCanvasElement} */ (byId("timeline"));
  /** @type {{frame: Frame, agentHistory: AgentHistory | null, node: number | null, tick: number} | null} */
  #scene = null;
  #span = FIRST_SPAN;
  #isDragging = false;
  #width = 1;
  /** @type {{box: number[], text: string}[]} */
  #tips = [];
  /** The ticks in view. */
  from = 0;
  to = 0;

  /**
   * @param {(tick: number) => void} goTo
   * @param {(action: string) => void} findLast
   */
  constructor(goTo, findLast) {
    const canvas = this.#canvas;
    canvas.addEventListener("pointerdown", (event) => {
      canvas.setPointerCapture(event.pointerId);
      this.#isDragging = true;
      goTo(this.#tickAt(event.offsetX));
    });
    canvas.addEventListener("lostpointercapture", () => (this.#isDragging = false));
    canvas.addEventListener("pointermove", (event) => {
      if (this.#isDragging) goTo(this.#tickAt(event.offsetX));
      const { offsetX: x, offsetY: y } = event;
      const tip = this.#tips.findLast(
        ({ box: [u, v, w, h] }) => x >= u && x <= u + w && y >= v && y <= v + h,
      );
      showTip(byId("timeline-tip"), tip?.text ?? "", event);
    });
    canvas.addEventListener("pointerleave", (event) => showTip(byId("timeline-tip"), "", event));
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      if (!this.#scene) return;
      const { frame, tick } = this.#scene;
      const span = this.to - this.from + 1;
      const most = Math.max(FIRST_SPAN, frame.last - frame.first + 1);
      this.#span = Math.max(
        LEAST_SPAN,
        Math.min(most, Math.round(span * Math.exp(event.deltaY / 400))),
      );
      this.from = Math.round(tick - ((tick - this.from) * this.#span) / span);
      this.#paint();
    });
    onPick(byId("runs"), "action", findLast);
  }

  /** @param {number} x */
  #tickAt(x) {
    const tick = this.from + Math.floor((x / this.#width) * (this.to - this.from + 1));
    return Math.max(this.from, Math.min(this.to, tick));
  }

  /** @param {number} tick */
  #left(tick) {
    const share = (tick - this.from) / (this.to - this.from + 1);
    return Math.max(0, Math.min(1, share)) * this.#width;
  }

  /**
   * @param {Frame} frame
   * @param {AgentHistory | null} agentHistory
   * @param {number | null} node
   * @param {number} tick Where the playhead is, which the frame may not have reached yet.
   */
  draw(frame, agentHistory, node, tick) {
    this.#scene = { frame, agentHistory, node, tick };
    this.#paint();
    /** @type {Map<string, number>} */
    const counts = new Map();
    for (const { action } of agentHistory?.runs.values() ?? [])
      counts.set(action, (counts.get(action) ?? 0) + 1);
    const chips = [...counts.keys()].sort().map((action) => {
      const count = el("span.faint", {}, `×${counts.get(action)}`);
      return el("button", { "data-action": action }, actionDot(action), `${action} `, count);
    });
    show(byId("runs"), [chips.length > 0 && el("span.faint", {}, "Go back to"), ...chips]);
  }

  /**
   * @param {Frame} frame
   * @param {number} tick
   */
  #scroll({ first, last }, tick) {
    if (this.#isDragging) return;
    if (tick < this.from || tick >= this.from + this.#span)
      this.from = tick - Math.floor(this.#span / 2);
    this.from = Math.max(first, Math.min(this.from, last - this.#span + 1));
    this.to = Math.min(this.from + this.#span - 1, Math.max(last, this.from + LEAST_SPAN - 1));
  }

  /** @param {CanvasRenderingContext2D} context */
  #paintRuler(context) {
    const least = ((this.to - this.from + 1) * 80) / this.#width;
    const power = 10 ** Math.max(0, Math.floor(Math.log10(least)));
    const step = power * ([1, 2, 5].find((times) => times * power >= least) ?? 10);
    for (let tick = Math.ceil(this.from / step) * step; tick <= this.to; tick += step) {
      const x = Math.round(this.#left(tick));
      context.fillStyle = themeColour("line");
      context.fillRect(x, 2, 1, this.#scene?.agentHistory ? this.#canvas.clientHeight : RULER);
      context.fillStyle = themeColour("faint");
      context.fillText(String(tick), x + 4, RULER / 2);
    }
  }

  /**
   * Actions that overlap get lanes of their own.
   * @param {CanvasRenderingContext2D} context
   * @param {AgentHistory} agentHistory
   */
  #paintRuns(context, agentHistory) {
    const runs = [...agentHistory.runs.values()]
      .filter(({ from, to }) => to >= this.from && from <= this.to)
      .sort((a, b) => a.from - b.from);
    const cancelled = new Set(
      agentHistory.notes.filter(({ kind }) => kind === "cancel").map(({ text }) => text),
    );
    /** @type {number[]} */
    const ends = [];
    const lanes = runs.map(({ from, to }) => {
      const free = ends.findIndex((end) => end < from);
      ends[free < 0 ? ends.length : free] = to;
      return free < 0 ? ends.length - 1 : free;
    });
    const height = Math.min(30, RUNS[1] / ends.length);
    runs.forEach(({ ticket, action, args, from, to }, i) => {
      const [x, y] = [this.#left(from), RUNS[0] + lanes[i] * height];
      const width = Math.max(1, this.#left(to + 1) - x - 1);
      context.fillStyle = actionColour(action);
      context.beginPath();
      context.roundRect(x, y, width, height - 1, 3);
      context.fill();
      context.fillStyle = themeColour("ground");
      if (height > 11) context.fillText(shorten(context, action, width - 6), x + 3, y + height / 2);
      const ending = cancelled.has(ticket) ? ", cancelled" : "";
      const text = `${callText(action, args)}: ticks ${from} to ${to}${ending}`;
      this.#tips.push({ box: [x, y, width + 1, height], text });
    });
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {AgentHistory} agentHistory
   */
  #paintNotes(context, agentHistory) {
    const looks = {
      event: ["◆", themeColour("text")],
      cancel: ["■", themeColour("interrupted")],
      error: ["▲", themeColour("error")],
    };
    context.textAlign = "center";
    for (const { tick, kind, text, args } of agentHistory.notes) {
      if (tick < this.from || tick > this.to) continue;
      const x = this.#left(tick + 0.5);
      const name = kind === "cancel" ? (agentHistory.runs.get(text)?.action ?? "") : text;
      context.fillStyle = looks[kind][1];
      context.fillText(looks[kind][0], x, NOTES);
      this.#tips.push({ box: [x - 6, NOTES - 7, 12, 14], text: `${kind} ${callText(name, args)}` });
    }
    context.textAlign = "start";
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {AgentHistory} agentHistory
   * @param {string} brain
   * @param {number} node
   */
  #paintStatuses(context, agentHistory, brain, node) {
    // Failing is what a condition does most of the time, so it recedes.
    const colours = STATUSES.map((name) => themeColour(name) + (name === "failure" ? "50" : ""));
    for (const thinkGroup of agentHistory.thinkGroups) {
      const [from, to] = [thinkGroup.ticks[0], thinkGroup.ticks[thinkGroup.ticks.length - 1]];
      if (thinkGroup.brain !== brain || to < this.from || from > this.to) continue;
      const visit = thinkGroup.visits.findLast((each) => Math.floor(each / STATUS_ROOM) === node);
      if (visit === undefined) continue;
      const x = Math.floor(this.#left(from));
      context.fillStyle = colours[visit % STATUS_ROOM];
      context.fillRect(
        x,
        NODE_LANE[0],
        Math.max(2, Math.ceil(this.#left(to + 1)) - x),
        NODE_LANE[1],
      );
    }
  }

  #paint() {
    if (!this.#scene) return;
    const { frame, agentHistory, node, tick } = this.#scene;
    const context = freshContext(this.#canvas);
    const height = this.#canvas.clientHeight;
    this.#width = this.#canvas.clientWidth || 1;
    this.#tips = [];
    this.#scroll(frame, tick);
    context.fillStyle = "#0f1216";
    for (const [from, to] of agentHistory?.known ?? []) {
      context.fillRect(this.#left(from), RULER, this.#left(to + 1) - this.#left(from), height);
    }
    this.#paintRuler(context);
    if (agentHistory) {
      this.#paintRuns(context, agentHistory);
      this.#paintNotes(context, agentHistory);
      if (node !== null) this.#paintStatuses(context, agentHistory, frame.brain_key, node);
    }
    if (!agentHistory) {
      context.fillStyle = themeColour("faint");
      context.fillText("Pick an agent to see its actions here.", 10, RUNS[0] + 12);
    }
    const x = Math.min(this.#width - 1, this.#left(tick + 0.5));
    context.fillStyle = "#fff";
    context.fillRect(x - 1, 0, 2, height);
    context.beginPath();
    for (const [u, v] of [
      [-6, 0],
      [6, 0],
      [0, 8],
    ])
      context.lineTo(x + u, v);
    context.fill();
  }
}
