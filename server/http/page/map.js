// The world from above. Agents are discs in the colour of their action, and other things squares.
import { byId, freshContext, showTip } from "./dom.js";
import { actionColour, themeColour } from "./format.js";
import { kindOf } from "./entity_list.js";
import { HeatmapLayer } from "./heatmap.js";

/** @import { Survey } from "./api.js" */

// In pixels.
const MARGIN = 26;
const REACH = 12;
const DRAG = 4;
const HALF_LINE = 6;

const MOST_LABELLED = 150;
const MOST_ROUND = 2000;

/** Of what the search left out, and of things. */
const GREYS = ["#272e37", "#596473"];

export class WorldMap {
  #canvas = /** @type {HTMLCanvasElement} */ (byId("map"));
  /** @type {{survey: Survey, found: Uint8Array, chosen: number} | null} */
  #scene = null;
  /** All that has been seen so far, so that the view stays still. */
  #bounds = [Infinity, Infinity, -Infinity, -Infinity];
  #view = { x: 0, y: 0, scale: 1 };
  #heatmap = new HeatmapLayer(() => this.#paint());
  #isFitted = true;
  #down = 1;
  #width = 0;
  #height = 0;

  /** @param {(agent: string) => void} pick */
  constructor(pick) {
    const canvas = this.#canvas;
    let dragged = 0;
    canvas.addEventListener("pointerdown", (event) => {
      dragged = 0;
      canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener("pointermove", (event) => {
      showTip(byId("map-tip"), event.buttons ? "" : this.#describe(this.#nearest(event)), event);
      if (!event.buttons) return;
      dragged += Math.hypot(event.movementX, event.movementY);
      if (dragged > DRAG) this.#move(-event.movementX, -event.movementY, 1);
    });
    canvas.addEventListener("pointerleave", (event) => showTip(byId("map-tip"), "", event));
    canvas.addEventListener("click", (event) => {
      const index = this.#nearest(event);
      if (dragged <= DRAG && index >= 0) pick(String(this.#scene?.survey.id[index]));
    });
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      const zoom = Math.exp(-event.deltaY / 500);
      const [x, y] = [
        event.offsetX - canvas.clientWidth / 2,
        event.offsetY - canvas.clientHeight / 2,
      ];
      this.#move(x - x / zoom, y - y / zoom, zoom);
    });
    byId("map-fit").addEventListener("click", () => {
      this.reset();
      this.#paint();
    });
    byId("map-flip").addEventListener("click", () => {
      this.#down *= -1;
      this.#paint();
    });
  }

  reset() {
    this.#bounds = [Infinity, Infinity, -Infinity, -Infinity];
    this.#isFitted = true;
  }

  /**
   * @param {Survey} survey
   * @param {Uint8Array} found
   * @param {number} chosen An index, or -1.
   */
  draw(survey, found, chosen) {
    this.#scene = { survey, found, chosen };
    this.#heatmap.update(survey.heatmaps ?? []);
    this.#paint();
  }

  /**
   * @param {number} right Pixels.
   * @param {number} down
   * @param {number} zoom
   */
  #move(right, down, zoom) {
    const { x, y, scale } = this.#view;
    this.#view = { x: x + right / scale, y: y + (down * this.#down) / scale, scale: scale * zoom };
    this.#isFitted = false;
    this.#paint();
  }

  /** @param {number} x */
  #left(x) {
    return (x - this.#view.x) * this.#view.scale + this.#width / 2;
  }

  /** @param {number} y */
  #top(y) {
    return (y - this.#view.y) * this.#view.scale * this.#down + this.#height / 2;
  }

  /** @param {MouseEvent} event */
  #nearest(event) {
    if (!this.#scene) return -1;
    const { survey, found } = this.#scene;
    let [best, least] = [-1, REACH];
    for (let i = 0; i < found.length; i++) {
      const [x, y] = [this.#left(survey.x[i]), this.#top(survey.y[i])];
      // An agent is preferred to the thing that it stands on.
      const distance = Math.hypot(x - event.offsetX, y - event.offsetY) + (survey.tree[i] ? 0 : 4);
      if (found[i] && distance < least) [best, least] = [i, distance];
    }
    return best;
  }

  /** @param {number} index */
  #describe(index) {
    if (!this.#scene || index < 0) return "";
    const { survey } = this.#scene;
    const action = survey.actions[survey.action[index] - 1];
    return `#${survey.id[index]} ${kindOf(survey, index)}${action ? `: ${action}` : ""}`;
  }

  /** @param {Survey} survey */
  #fit(survey) {
    let [left, top, right, bottom] = this.#bounds;
    /** @type {(x: number, y: number) => void} */
    const include = (x, y) => {
      left = Math.min(left, x);
      right = Math.max(right, x);
      top = Math.min(top, y);
      bottom = Math.max(bottom, y);
    };
    survey.x.forEach((x, i) => include(x, survey.y[i]));
    for (const { points } of survey.boundaries) for (const [x, y] of points) include(x, y);
    this.#bounds = [left, top, right, bottom];
    if (left > right) return;
    const scale = Math.min(
      (this.#width - 2 * MARGIN) / (right - left || 1),
      (this.#height - 2 * MARGIN) / (bottom - top || 1),
    );
    this.#view = { x: (left + right) / 2, y: (top + bottom) / 2, scale: Math.abs(scale) || 1 };
  }

  /** @param {CanvasRenderingContext2D} context */
  #paintGrid(context) {
    const step = 10 ** Math.ceil(Math.log10(24 / this.#view.scale));
    const gap = step * this.#view.scale;
    if (!(gap >= 1)) return;
    context.fillStyle = "#ffffff09";
    for (let x = this.#left(0) % gap; x < this.#width; x += gap) {
      context.fillRect(Math.round(x), 0, 1, this.#height);
    }
    for (let y = this.#top(0) % gap; y < this.#height; y += gap) {
      context.fillRect(0, Math.round(y), this.#width, 1);
    }
    context.fillStyle = themeColour("faint");
    context.fillText(`grid ${Number(step.toPrecision(1))}`, 8, this.#height - 12);
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Survey} survey
   */
  #paintBoundaries(context, survey) {
    context.fillStyle = "#6c9cd01f";
    context.strokeStyle = "#6c9cd077";
    for (const { points } of survey.boundaries) {
      context.beginPath();
      for (const [x, y] of points) context.lineTo(this.#left(x), this.#top(y));
      context.closePath();
      context.fill();
      context.stroke();
    }
  }

  /**
   * Agents are named first, and may cover things. A name that finds no free side is left out.
   * @param {CanvasRenderingContext2D} context
   * @param {Survey} survey
   * @param {number[]} visible
   * @param {number} chosen
   */
  #paintLabels(context, survey, visible, chosen) {
    /** @type {(index: number) => number} */
    const rank = (i) => (i === chosen ? 0 : survey.tree[i] ? 1 : 2);
    /** @type {(index: number) => number} */
    const radiusOf = (i) => (i === chosen ? 10 : survey.tree[i] ? 5 : 2);
    // Boxes, as a centre and half of each side.
    const taken = visible.map((i) => [
      this.#left(survey.x[i]),
      this.#top(survey.y[i]),
      radiusOf(i),
      radiusOf(i),
    ]);
    const agents = taken.filter((_, nth) => survey.tree[visible[nth]]);
    context.textAlign = "center";
    for (const i of visible.sort((a, b) => rank(a) - rank(b))) {
      const text = kindOf(survey, i);
      const half = context.measureText(text).width / 2 + 2;
      const [left, top, gap] = [this.#left(survey.x[i]), this.#top(survey.y[i]), radiusOf(i) + 1];
      const inside = Math.max(half, Math.min(left, this.#width - half));
      const place = [
        [inside, top + gap + HALF_LINE],
        [inside, top - gap - HALF_LINE],
        [left + gap + half, top],
        [left - gap - half, top],
      ].find(
        ([x, y]) =>
          x >= half &&
          x <= this.#width - half &&
          (survey.tree[i] ? agents : taken).every(
            ([u, v, w, h]) => Math.abs(u - x) >= half + w || Math.abs(v - y) >= HALF_LINE + h,
          ),
      );
      if (!place) continue;
      const [x, y] = place;
      for (const boxes of [taken, agents]) boxes.push([x, y, half, HALF_LINE]);
      context.fillStyle = survey.tree[i] ? themeColour("text") : "#6a7584";
      context.fillText(text, x, y);
    }
  }

  #paint() {
    if (!this.#scene) return;
    const { survey, found, chosen } = this.#scene;
    const context = freshContext(this.#canvas);
    [this.#width, this.#height] = [this.#canvas.clientWidth, this.#canvas.clientHeight];
    if (this.#isFitted) this.#fit(survey);
    this.#heatmap.paint(context, ([x, y]) => [this.#left(x), this.#top(y)]);
    this.#paintGrid(context);
    this.#paintBoundaries(context, survey);

    // One group for each colour, in the order of painting: what the search left out, things, agents.
    /** @type {number[][]} */
    const groups = Array.from({ length: survey.actions.length + 3 }, () => []);
    for (let i = 0; i < found.length; i++) {
      const x = this.#left(survey.x[i]);
      const y = this.#top(survey.y[i]);
      if (x < 0 || y < 0 || x > this.#width || y > this.#height) continue;
      groups[!found[i] ? 0 : survey.tree[i] ? 2 + survey.action[i] : 1].push(i);
    }
    const visible = groups.slice(1).flat();
    const radius = Math.max(
      1,
      Math.min(5, 0.25 * Math.sqrt((this.#width * this.#height) / visible.length)),
    );
    groups.forEach((group, index) => {
      if (!group.length) return;
      const size =
        index === 0 ? Math.min(radius, 1.5) : index === 1 ? Math.min(radius, 2.5) : radius;
      const isRound = index > 1 && visible.length <= MOST_ROUND;
      context.fillStyle = GREYS[index] ?? actionColour(survey.actions[index - 3]);
      for (const i of group) {
        const x = this.#left(survey.x[i]);
        const y = this.#top(survey.y[i]);
        if (isRound) {
          context.beginPath();
          context.arc(x, y, size, 0, 2 * Math.PI);
          context.fill();
        } else context.fillRect(x - size, y - size, 2 * size, 2 * size);
      }
    });
    if (visible.length <= MOST_LABELLED) this.#paintLabels(context, survey, visible, chosen);

    if (chosen < 0) return;
    context.beginPath();
    context.arc(this.#left(survey.x[chosen]), this.#top(survey.y[chosen]), 9, 0, 2 * Math.PI);
    context.strokeStyle = "#fff";
    context.lineWidth = 2;
    context.stroke();
  }
}
