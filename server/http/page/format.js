// How values, actions and statuses look, wherever they appear.
import { STATUSES } from "./api.js";
import { el } from "./dom.js";

const MOST_ITEMS = 40;
const GOLDEN_ANGLE = 137.5;
const MARKS = ["✓", "✕", "▶", "!", "■"];

/** The earlier ones are the easiest to tell apart. */
const PALETTE = `#5cb8f0 #f0a04b #7bd47a #e87fb4 #b59cf5 #ead95f #4fd6c4 #f2705f #b58e68 #7d8cf0
  #b4c93f #f7c9b0 #3fa58a #c56ae0 #b8e6f7 #c98a20 #d2f0b0 #c96a7c #6f9bb5 #e6ccf5
  #8fb56a #d9a6a0 #2fb5c9 #a8a03c #ff5468 #9ff0cf #3f8fe8 #ff9df0`.split(/\s+/);

/** @type {Map<string, string>} */
const actionColours = new Map();
const theme = getComputedStyle(document.documentElement);
const counts = new Intl.NumberFormat("en");

/** @param {string} name A custom property of layout.css, without its dashes. */
export function themeColour(name) {
  return theme.getPropertyValue(`--${name}`);
}

/** @param {string | undefined} action */
export function actionColour(action) {
  if (action === undefined) return "#c3ccd8";
  let colour = actionColours.get(action);
  if (!colour) {
    const number = actionColours.size;
    colour = PALETTE[number] ?? `hsl(${(number * GOLDEN_ANGLE) % 360} 55% 68%)`;
    actionColours.set(action, colour);
  }
  return colour;
}

/**
 * Colours go by the order of declaration, so that they are the same in every tab and at every tick.
 * @param {string[]} actions
 */
export function declareActions(actions) {
  actionColours.clear();
  actions.forEach(actionColour);
}

/** @param {string | undefined} action */
export function actionDot(action) {
  return el("span.dot", { background: actionColour(action) });
}

/** @param {number | undefined} status */
export function statusMark(status) {
  if (status === undefined) return el("span.mark", {}, "·");
  return el(`span.mark.${STATUSES[status]}`, { title: STATUSES[status] }, MARKS[status]);
}

/** @param {number} count */
export function countText(count) {
  return counts.format(count);
}

/**
 * @param {number} count
 * @param {string} noun Whose plural ends in "s".
 */
export function counted(count, noun) {
  return `${countText(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * @param {unknown} value
 * @returns {string}
 */
export function valueText(value) {
  if (value === null || value === undefined) return "none";
  if (typeof value === "number") {
    if (Number.isInteger(value)) return String(value);
    return String(Number(Math.abs(value) < 1 ? value.toPrecision(3) : value.toFixed(3)));
  }
  if (typeof value !== "object") return value === "" ? '""' : String(value);
  const entries = Object.entries(value);
  const isList = Array.isArray(value);
  const items = entries
    .slice(0, MOST_ITEMS)
    .map(([key, item]) => (isList ? "" : `${key}: `) + valueText(item));
  if (entries.length > MOST_ITEMS) items.push(`… ${entries.length - MOST_ITEMS} more`);
  return isList ? `[${items.join(", ")}]` : `{${items.join(", ")}}`;
}

/**
 * @param {string} name
 * @param {import("./api.js").Values} [args]
 */
export function callText(name, args = {}) {
  return Object.keys(args).length ? `${name}(${valueText(args).slice(1, -1)})` : name;
}

/** @param {import("./api.js").Reading[]} readings */
export function readingList(readings) {
  return readings.map(({ text, value }) =>
    el(
      "span",
      { title: text },
      el("span", {}, `${text} `),
      el("b", {}, value === undefined ? "no value" : valueText(value)),
      " ",
    ),
  );
}
