// What is being looked at, and the fetching that keeps it up to date.
import { fetchFrame } from "./api.js";
import { AgentHistory } from "./agent_history.js";

/** @import { Frame } from "./api.js" */
/** @import { Focus } from "./link.js" */

// In milliseconds.
const MOVING_PAUSE = 50;
const STILL_PAUSE = 1000;
const NOTICE = 5000;

/** A pause that can be cut short. */
class Pause {
  #end = () => {};

  /** @param {number} ms */
  take(ms) {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, ms);
      this.#end = () => {
        clearTimeout(timer);
        resolve(null);
      };
    });
  }

  end() {
    this.#end();
  }
}

export class Session {
  /** @type {Focus} */
  focus = { world: null, agent: null, tick: null, node: null };
  /** @type {Frame | null} */
  frame = null;
  /** @type {AgentHistory | null} */
  agentHistory = null;
  /** @type {{tick: number, at: number, rate: number} | null} Since when the past has been playing. */
  #playback = null;
  #failure = "";
  #notice = { text: "", until: 0 };
  #searches = 0;
  /** The frame has yet to follow a choice. The timeline then waits, to leave it the daemon. */
  #isBehind = false;
  #framePause = new Pause();
  #agentHistoryPause = new Pause();

  /**
   * @param {() => void} redraw
   * @param {{from: number, to: number}} inView The ticks that the timeline shows.
   */
  constructor(redraw, inView) {
    this.redraw = redraw;
    this.#keepFrame();
    this.#keepAgentHistory(inView);
  }

  get isMoving() {
    return this.focus.tick === null || this.#playback !== null;
  }

  get tick() {
    return this.focus.tick ?? this.frame?.tick ?? 0;
  }

  get problem() {
    return this.#failure || (performance.now() < this.#notice.until ? this.#notice.text : "");
  }

  /** @param {string} text */
  #tell(text) {
    this.#notice = { text, until: performance.now() + NOTICE };
    this.redraw();
  }

  #restartAgentHistory() {
    const { world, agent } = this.focus;
    if (this.agentHistory) this.agentHistory.isClosed = true;
    this.agentHistory =
      world === null || agent === null ? null : new AgentHistory(world, agent, this.redraw);
    this.#agentHistoryPause.end();
  }

  /** @param {Partial<Focus>} changes */
  look(changes) {
    const before = this.focus;
    this.focus = { ...before, ...changes };
    this.#isBehind = true;
    if ("tick" in changes) {
      this.#playback = null;
      this.#searches++;
      this.#notice.until = 0;
    }
    if (this.focus.world !== before.world) this.frame = null;
    if (this.focus.world !== before.world || this.focus.agent !== before.agent)
      this.#restartAgentHistory();
    this.#framePause.end();
    this.redraw();
  }

  /** @param {number} tick */
  goTo(tick) {
    if (!this.frame || !Number.isFinite(tick)) return;
    this.look({ tick: Math.max(this.frame.first, Math.min(this.frame.last, Math.round(tick))) });
  }

  /** Pauses, or plays on at the game's own speed. */
  toggle() {
    const { frame, tick } = this;
    if (!frame) return;
    if (this.isMoving) return this.look({ tick: frame.tick });
    const start = tick === frame.last && frame.kept === "recording" ? frame.first : tick;
    this.#playback = {
      tick: start,
      at: performance.now(),
      rate: frame.now ? frame.tick / frame.now : 20,
    };
    this.look({});
  }

  /**
   * Goes to the nearest of some ticks of the agent's, or says that there is none.
   * @param {(agentHistory: AgentHistory) => number[]} candidates
   * @param {"earlier" | "later"} way
   */
  async seek(candidates, way) {
    const { agentHistory, frame, tick } = this;
    if (!agentHistory || !frame) return;
    this.look({ tick });
    const search = this.#searches;
    const limit = way === "earlier" ? frame.first : frame.last;
    document.body.ariaBusy = "true";
    try {
      const found = await agentHistory.find(
        () => candidates(agentHistory),
        tick,
        limit,
        () => search !== this.#searches,
      );
      if (search !== this.#searches || agentHistory.isClosed) return;
      if (found === null) this.#tell(`That didn't happen at any ${way} tick that is kept.`);
      else this.look({ tick: found });
    } catch (error) {
      this.#tell(/** @type {Error} */ (error).message);
    } finally {
      document.body.ariaBusy = null;
    }
  }

  #advancePlayback() {
    if (!this.#playback || !this.frame) return;
    const { tick, at, rate } = this.#playback;
    const due = tick + Math.round(((performance.now() - at) / 1000) * rate);
    if (due < this.frame.last) this.focus = { ...this.focus, tick: due };
    else this.look({ tick: this.frame.kept === "recording" ? this.frame.last : null });
  }

  /** @param {Focus} asked */
  async #fetch({ world, agent, tick }) {
    if (world === null) return;
    const frame = await fetchFrame(world, agent, tick, this.frame);
    if (world !== this.focus.world || agent !== this.focus.agent) return;
    if (this.frame && frame.era !== this.frame.era) this.#restartAgentHistory();
    if (this.frame && frame.brain_key !== this.frame.brain_key) this.focus.node = null;
    this.frame = frame;
    this.agentHistory?.trim(frame.first);
    if (tick !== this.focus.tick) return;
    if (tick !== null && tick !== frame.tick) {
      this.#tell(`Tick ${tick} is not kept, so this is the nearest that is.`);
    }
    if (tick !== null || frame.kept === "recording") this.focus.tick = frame.tick;
  }

  async #keepFrame() {
    for (;;) {
      this.#advancePlayback();
      const asked = this.focus;
      const began = performance.now();
      try {
        // Only a world without storage needs a hidden page to go on looking.
        if (!document.hidden || !this.frame || this.frame.kept === "watched")
          await this.#fetch(asked);
        this.#failure = "";
      } catch (error) {
        this.#failure = /** @type {Error} */ (error).message;
      }
      this.redraw();
      if (asked !== this.focus) continue;
      this.#isBehind = false;
      // A world that is slow to replay is asked less often, which leaves the CPU to the game.
      const isBusy = this.isMoving && !this.#failure && !document.hidden;
      await this.#framePause.take(
        isBusy ? Math.max(MOVING_PAUSE, performance.now() - began) : STILL_PAUSE,
      );
    }
  }

  /** @param {{from: number, to: number}} inView */
  async #keepAgentHistory(inView) {
    for (;;) {
      const { agentHistory, frame } = this;
      let hasMore = false;
      if (agentHistory && frame && !this.#isBehind && !document.hidden && !document.body.ariaBusy) {
        const to = Math.min(inView.to, frame.last);
        try {
          // First what is new, and then one more block of what is older.
          await agentHistory.read(inView.from, to);
          hasMore = this.#isBehind || (await agentHistory.read(inView.from, to));
        } catch (error) {
          this.#tell(/** @type {Error} */ (error).message);
          await this.#agentHistoryPause.take(STILL_PAUSE);
        }
      }
      await this.#agentHistoryPause.take(hasMore ? 0 : 3 * MOVING_PAUSE);
    }
  }
}
