// The search, the entities that it finds, and the key to the map's colours.
import { byId, el, inputById, onPick, show } from "./dom.js";
import { actionDot, countText } from "./format.js";

/** @import { Survey } from "./api.js" */

const MOST_ROWS = 100;

/**
 * Each word must be an entity's id, or part of the name of its tree, action or tag. A word such as
 * "action:flee" must be the whole of that name.
 * @param {Survey} survey
 * @param {string} query
 * @returns {Uint8Array} By entity: 1 if it is found.
 */
export function search(survey, query) {
  const found = new Uint8Array(survey.id.length).fill(1);
  for (const word of query.toLowerCase().split(/\s+/).filter(Boolean)) {
    const id = /^#?\d+$/.test(word) ? BigInt(word.replace("#", "")) : null;
    const [trees, actions, tags] = /** @type {const} */ (["tree", "action", "tag"]).map((kind) => [
      false,
      ...survey[`${kind}s`]
        .map((name) => name.toLowerCase())
        .map((name) => word === `${kind}:${name}` || (id === null && name.includes(word))),
    ]);
    for (let i = 0; i < found.length; i++) {
      const hasName = trees[survey.tree[i]] || actions[survey.action[i]] || tags[survey.tag[i]];
      if (!hasName && (id === null || survey.id[i] !== id)) found[i] = 0;
    }
  }
  return found;
}

/**
 * Its tree's name, or else its tag's.
 * @param {Survey} survey
 * @param {number} index
 */
export function kindOf(survey, index) {
  return survey.trees[survey.tree[index] - 1] ?? survey.tags[survey.tag[index] - 1] ?? "";
}

export class EntityList {
  #search = inputById("search");

  /**
   * @param {(agent: string) => void} pick
   * @param {() => void} redraw
   */
  constructor(pick, redraw) {
    onPick(byId("entity-list"), "entity", pick);
    onPick(byId("legend"), "query", (query) => {
      this.#search.value = this.query === query ? "" : query;
      redraw();
    });
    this.#search.addEventListener("input", redraw);
    this.#search.addEventListener("keydown", (event) => {
      if (event.key === "Enter") byId("entity-list").querySelector("button")?.click();
    });
  }

  get query() {
    return this.#search.value;
  }

  /** @param {Survey} survey */
  #drawLegend(survey) {
    const counts = new Uint32Array(survey.actions.length + 1);
    for (const action of survey.action) counts[action]++;
    const chips = survey.actions.map((action, index) => {
      const query = `action:${action}`;
      const isOn = this.query === query;
      if (!counts[index + 1] && !isOn) return null;
      const count = el("span.faint", {}, countText(counts[index + 1]));
      const attributes = { "data-query": query, "aria-pressed": isOn };
      return el("button", attributes, actionDot(action), `${action} `, count);
    });
    show(byId("legend"), chips);
  }

  /**
   * @param {Survey} survey
   * @param {Uint8Array} found
   * @param {number} chosen An index, or -1.
   */
  draw(survey, found, chosen) {
    this.#drawLegend(survey);
    /** @type {number[]} */
    const agents = [];
    /** @type {number[]} */
    const things = [];
    found.forEach((isFound, i) => isFound && (survey.tree[i] ? agents : things).push(i));
    const rows = [...agents.slice(0, MOST_ROWS), ...things].slice(0, MOST_ROWS).map((i) => {
      const action = survey.actions[survey.action[i] - 1];
      return el(
        "button.row",
        { "data-entity": String(survey.id[i]), "aria-current": i === chosen },
        el("span.faint", {}, `#${survey.id[i]}`),
        el(survey.tree[i] ? "span" : "span.faint", {}, kindOf(survey, i) || "entity"),
        el("span", {}, action && actionDot(action), action),
      );
    });
    const unlisted = agents.length + things.length - rows.length;
    show(byId("entity-list"), [
      ...rows,
      unlisted > 0 && el("p.faint", {}, `and ${countText(unlisted)} more; search to narrow them`),
      !rows.length && el("p.faint", {}, "Nothing is found at this tick."),
    ]);
  }
}
