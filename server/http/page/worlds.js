// The list of worlds, and the figures of the one that is open.
import { fetchWorlds } from "./api.js";
import { byId, el, inputById, onPick, show } from "./dom.js";
import { countText } from "./format.js";

/** @import { Listing, WorldRow } from "./api.js" */

const HEADINGS = ["world", "brain", "entities", "agents", "ticks/s", "ms a tick"];
/** What follows each figure of the open world, if that is 1. */
const SINGULARS = ["entity", "agent", "tick/s", "ms a tick"];

export class Worlds {
  /** @type {Map<string, {row: WorldRow, clock: number, pace: string[]}>} */
  #seen = new Map();

  /** @param {(world: string) => void} open */
  constructor(open) {
    onPick(byId("world-list"), "world", (world) => {
      byId("worlds").hidePopover();
      open(world);
    });
  }

  /**
   * Its ticks a second and the time that each takes, since the previous listing.
   * @param {WorldRow} row
   * @param {number} clock
   */
  #measure(row, clock) {
    const before = this.#seen.get(row.name);
    if (before && clock >= before.clock && clock - before.clock < 0.5) return before;
    const pace = ["–", "–"];
    if (before && row.busy_ms !== undefined && row.ticks >= before.row.ticks) {
      const ticks = row.ticks - before.row.ticks;
      pace[0] = (ticks / Math.abs(clock - before.clock)).toFixed(0);
      if (ticks) pace[1] = ((row.busy_ms - (before.row.busy_ms ?? 0)) / ticks).toFixed(2);
    }
    return { row, clock, pace };
  }

  /**
   * @param {WorldRow} row
   * @param {string[]} pace
   */
  #figures(row, pace) {
    return [countText(row.entities), countText(row.agents), ...pace];
  }

  /**
   * @param {string | null} current
   * @returns {Promise<Listing>}
   */
  async refresh(current) {
    const listing = await fetchWorlds(inputById("world-filter").value);
    const rows = [...listing.worlds];
    if (current !== null && !rows.some((row) => row.name === current)) {
      rows.push(...(await fetchWorlds(current)).worlds.filter((row) => row.name === current));
    }
    this.#seen = new Map(rows.map((row) => [row.name, this.#measure(row, listing.clock)]));

    const unlisted = listing.count - listing.worlds.length;
    show(byId("world-list"), [
      el("div.row.faint", {}, ...HEADINGS.map((heading) => el("span", {}, heading))),
      ...[...this.#seen.values()].map(({ row, pace }) =>
        el(
          "button.row",
          {
            "data-world": row.name,
            "aria-current": row.name === current,
            title: row.problem ?? "",
          },
          el("b", {}, row.name),
          el("span.faint", {}, row.problem ? "set aside" : (row.brain ?? "a recording")),
          ...this.#figures(row, pace).map((figure) => el("span", {}, figure)),
        ),
      ),
      unlisted > 0 && el("p.faint", {}, `and ${countText(unlisted)} more`),
    ]);

    const open = current === null ? undefined : this.#seen.get(current);
    const figures = open ? this.#figures(open.row, open.row.is_recording ? [] : open.pace) : [];
    show(
      byId("world-figures"),
      figures.map((figure, i) => {
        const unit = figure === "1" ? SINGULARS[i] : HEADINGS[i + 2];
        return el("span", {}, el("b", {}, figure), ` ${unit}`);
      }),
    );
    return listing;
  }
}
