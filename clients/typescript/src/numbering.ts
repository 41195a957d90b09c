/** What a client knows of one world: the next tick's number, and whether the game may tick. */
import { narrow } from "./codec.js";
import { ThicketError } from "./errors.js";
import { REPLACES_WORLD } from "./method_traits.js";
import { NumberedTick, type Request } from "./request.js";
import { highestTicket } from "./tick.js";
import type { ColumnReply, Id, RowReply, Values } from "./types.js";

const RESYNC_ADVICE = "send a tick with resync: true and a full snapshot";
/** After one of these errors, the game and the world disagree about the running actions. */
const ADVICE = new Map([
  ["sequence", RESYNC_ADVICE],
  ["diverged", RESYNC_ADVICE],
  ["replaced", "another game has taken it over, so stop this one"],
]);

export class Numbering {
  /** 0 while unknown. */
  nextSeq: Id = 0;
  /** The highest in any reply. */
  lastTicket = 0;
  stoppedBy?: ThicketError;

  /** The error with which the client itself fails this tick, if it must not be sent. */
  refusal(tick: NumberedTick): ThicketError | undefined {
    const cause = this.stoppedBy;
    if (!cause || (tick.isResync && cause.code !== "replaced")) return undefined;
    const message =
      `world "${tick.world}" takes no ticks from this client: ${ADVICE.get(cause.code)}. ` +
      `An earlier tick failed with: ${cause.message}`;
    const details: Values = { ...cause.details, message };
    delete details.resent;
    return new ThicketError(cause.code, message, details);
  }

  noteSuccess(request: Request, result: unknown): void {
    if (request.method === "world.tick") {
      const reply = result as RowReply | ColumnReply;
      this.nextSeq = narrow(BigInt(reply.seq) + 1n);
      this.lastTicket = Math.max(this.lastTicket, highestTicket(reply));
      if (request.isResync) this.stoppedBy = undefined;
    } else if (REPLACES_WORLD.has(request.method)) {
      this.#startAfresh((result as { next_seq?: Id }).next_seq ?? 0);
    }
  }

  /** Other errors keep `nextSeq`. To ask for it again would hide ticks that were lost. */
  noteError(request: Request, error: ThicketError): void {
    if (request instanceof NumberedTick && ADVICE.has(error.code)) {
      this.nextSeq = 0;
      this.stoppedBy = error;
    } else if (request.method === "world.drop" && error.code === "not_found") {
      this.#startAfresh(0);
    }
  }

  #startAfresh(nextSeq: Id): void {
    this.nextSeq = nextSeq;
    this.lastTicket = 0;
    this.stoppedBy = undefined;
  }
}
