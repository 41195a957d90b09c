// One of the world's heatmaps as a translucent layer of the map, and the switch that chooses it.
import { byId } from "./dom.js";

/** @import { Heatmap } from "./api.js" */

const COLOUR = [255, 140, 60];
/** Of the highest value, out of 255. */
const MOST_OPACITY = 130;

export class HeatmapLayer {
  #button = byId("map-heatmap");
  #pixels = document.createElement("canvas");
  /** @type {Heatmap[]} */
  #heatmaps = [];
  /** An index in the heatmaps, or -1 for none. */
  #chosen = 0;

  /** @param {() => void} repaint */
  constructor(repaint) {
    this.#button.addEventListener("click", () => {
      this.#chosen = this.#chosen + 1 < this.#heatmaps.length ? this.#chosen + 1 : -1;
      this.update(this.#heatmaps);
      repaint();
    });
  }

  /** @returns {Heatmap | undefined} */
  get shown() {
    return this.#heatmaps[Math.min(this.#chosen, this.#heatmaps.length - 1)];
  }

  /** @param {Heatmap[]} heatmaps */
  update(heatmaps) {
    this.#heatmaps = heatmaps;
    const { shown } = this;
    this.#button.hidden = !heatmaps.length;
    this.#button.setAttribute("aria-pressed", String(Boolean(shown)));
    this.#button.textContent = shown ? `${shown.name} ${this.#fillPixels(shown)}` : "Heatmap";
  }

  /**
   * Gives each value one pixel, and returns the range of the colours as text.
   * @param {Heatmap} heatmap
   */
  #fillPixels({ size: [width, height], values }) {
    const [low, high] = [Math.min(0, ...values), Math.max(0, ...values)];
    const image = new ImageData(width, height);
    values.forEach((value, i) =>
      image.data.set([...COLOUR, (MOST_OPACITY * (value - low)) / (high - low || 1)], 4 * i),
    );
    Object.assign(this.#pixels, { width, height }).getContext("2d")?.putImageData(image, 0, 0);
    return [low, high].map((value) => Number(value.toPrecision(3))).join(" to ");
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {(point: number[]) => number[]} toScreen
   */
  paint(context, toScreen) {
    if (!this.shown) return;
    const { origin, end, cell } = this.shown;
    const [[left, top], [right, bottom]] = [toScreen(origin), toScreen(end)];
    const [columns, rows] = end.map((edge, axis) => (edge - origin[axis]) / cell);
    context.save();
    context.imageSmoothingEnabled = false;
    context.transform(right - left, 0, 0, bottom - top, left, top);
    context.drawImage(this.#pixels, 0, 0, columns, rows, 0, 0, 1, 1);
    context.restore();
  }
}
