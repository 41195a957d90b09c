/** Delays each request until resending it would be safe, and numbers the ticks. */
import { ThicketError } from "./errors.js";
import { READ_ONLY } from "./method_traits.js";
import { Numbering } from "./numbering.js";
import { NumberedTick, type Request } from "./request.js";
import type { Id } from "./types.js";

/** No world gets this far, so the daemon refuses it, and says which number it expects. */
const PROBING_SEQ = 2n ** 63n - 1n;

/** The requests of one world. Only one request that changes the world is in flight at a time.
 * So the daemon still has the reply to a resend, and a resend cannot follow a later change. */
interface WorldQueue {
  world: string;
  waiting: Request[];
  inFlight?: Request;
  numbering: Numbering;
}

interface Outcome {
  request: Request;
  error?: ThicketError;
  result?: unknown;
}

export class Outbox {
  /** By message id, oldest first. */
  readonly released = new Map<number, Request>();
  readonly finished: Outcome[] = [];
  readonly #queues = new Map<string | undefined, WorldQueue>();
  #unwritten: [number, Request][] = [];
  #lastId = 0;

  add(request: Request): void {
    const { world } = request;
    if (world === undefined) return this.#release(request);
    const queue = this.#queues.get(world) ?? { world, waiting: [], numbering: new Numbering() };
    this.#queues.set(world, queue);
    queue.waiting.push(request);
    this.#advance(queue);
  }

  takeMessages(messageBytes: number): Uint8Array[] {
    const unwritten = this.#unwritten.splice(0);
    return unwritten.flatMap(([id, request]) => request.takeMessages(id, messageBytes));
  }

  takeReply(id: number, error: ThicketError | undefined, result: unknown): void {
    const request = this.released.get(id);
    if (!request) throw new TypeError("a reply answers no request");
    error = request.firstError ??= error;
    if (--request.awaitedReplies) return;
    if (error && request.sendCount > 1) {
      error = new ThicketError(error.code, error.message, { ...error.details, resent: true });
    }
    this.#settle(id, { request, error, result });
  }

  /** After a lost connection: fails the requests that must not be sent twice. */
  requeue(error: ThicketError): void {
    for (const [id, request] of [...this.released]) {
      if (request.firstError || (request.sendCount && !request.isResendable)) {
        this.#settle(id, { request, error: request.firstError ?? error });
      }
    }
    this.#unwritten = [...this.released];
  }

  failAll(error: ThicketError): void {
    const waiting = [...this.#queues.values()].flatMap((queue) => queue.waiting);
    for (const request of [...this.released.values(), ...waiting]) {
      this.finished.push({ request, error });
    }
    this.released.clear();
    this.#queues.clear();
    this.#unwritten = [];
  }

  #settle(id: number, outcome: Outcome): void {
    const { request, error } = outcome;
    const queue = this.#queues.get(request.world);
    if (queue?.inFlight !== request) {
      this.finished.push(outcome);
    } else if (error && request instanceof NumberedTick && request.seq === PROBING_SEQ) {
      this.#settleProbe(queue, error);
    } else {
      this.#finish(queue, outcome);
    }
    this.released.delete(id);
    if (queue?.inFlight === request) {
      queue.inFlight = undefined;
      this.#advance(queue);
    }
  }

  #settleProbe(queue: WorldQueue, error: ThicketError): void {
    const tick = queue.waiting[0] as NumberedTick;
    if (error.details.expected) {
      queue.numbering.nextSeq = error.details.expected as Id;
    } else if (tick.isResync) {
      // A world that waits for its holder refuses the probe, but takes a resync of any number.
      tick.seq = 1;
    } else {
      // Whatever else is wrong with the probe is wrong with the tick that waits for it.
      queue.waiting.shift();
      this.#finish(queue, { request: tick, error });
    }
  }

  #finish({ numbering }: WorldQueue, outcome: Outcome): void {
    if (outcome.error) numbering.noteError(outcome.request, outcome.error);
    else numbering.noteSuccess(outcome.request, outcome.result);
    this.finished.push(outcome);
  }

  #release(request: Request): void {
    this.#lastId = (this.#lastId % 0xffffffff) + 1;
    this.released.set(this.#lastId, request);
    this.#unwritten.push([this.#lastId, request]);
  }

  #advance(queue: WorldQueue): void {
    const { numbering } = queue;
    for (let request; !queue.inFlight && (request = queue.waiting.shift());) {
      if (request instanceof NumberedTick) {
        const refusal = numbering.refusal(request);
        if (refusal) {
          this.finished.push({ request, error: refusal });
          continue;
        }
        request.seq ||= numbering.nextSeq;
        request.lastTicket = Math.max(request.lastTicket, numbering.lastTicket);
        if (!request.seq) {
          queue.waiting.unshift(request);
          request = new NumberedTick({ world: queue.world, dt: 0 });
          request.seq = PROBING_SEQ;
        }
      }
      if (!READ_ONLY.has(request.method)) queue.inFlight = request;
      this.#release(request);
    }
    if (!queue.inFlight && !numbering.nextSeq && !numbering.stoppedBy) {
      this.#queues.delete(queue.world);
    }
  }
}
