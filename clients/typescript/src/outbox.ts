/** Holds each request back until sending it twice would be safe, and numbers the ticks. */
import { narrow, pack } from "./codec.js";
import type { ThicketError } from "./errors.js";
import type { Id, Values } from "./types.js";

/** No world gets this far, so the daemon refuses it, and says which number it expects. */
const PROBING_SEQ = 2n ** 63n - 1n;
const READS = ["hello", "stats", "brain.list", "world.list", "world.save", "agent.inspect", "plan"];
const REPEATABLE = ["brain.load", "brain.drop", "world.create", "world.drop", "world.restore"];

/** Its parameters are packed at once, so the caller may reuse their arrays. */
export class Request {
  readonly world?: string;
  readonly isRepeatable: boolean;
  readonly #params: Uint8Array;
  seq: Id = 0;
  sendings = 0;
  conclude: (error: ThicketError | undefined, result?: unknown) => void = () => {};

  constructor(
    readonly method: string,
    params: Values,
    readonly isTick = false,
  ) {
    if (typeof params.world === "string") this.world = params.world;
    this.isRepeatable =
      isTick || Boolean(params.seq) || READS.includes(method) || REPEATABLE.includes(method);
    if (isTick && "seq" in params) throw new TypeError("the client numbers ticks: give no seq");
    // A tick's number is not known yet. It will take the place of the last byte, the nil.
    this.#params = isTick ? pack({ ...params, seq: null }).subarray(0, -1) : pack(params);
  }

  message(id: number): Uint8Array[] {
    const head = pack([0, id, this.method, [null]]).subarray(0, -1);
    return this.isTick ? [head, this.#params, pack(this.seq)] : [head, this.#params];
  }
}

/** A world's requests. Only one that changes it is out at a time, so the daemon always has the
 * reply to a resend, and a resend cannot fall behind a later change. */
interface Line {
  world: string;
  waiting: Request[];
  holder?: Request;
  nextSeq?: Id;
}

export class Outbox {
  /** By message id, oldest first. */
  readonly released = new Map<number, Request>();
  readonly #lines = new Map<string | undefined, Line>();
  #unwritten: [number, Request][] = [];
  #lastId = 0;

  add(request: Request): void {
    const { world } = request;
    if (world === undefined) return this.#release(request);
    const line = this.#lines.get(world) ?? { world, waiting: [] };
    this.#lines.set(world, line);
    line.waiting.push(request);
    this.#advance(line);
  }

  takeMessages(): Uint8Array[] {
    return this.#unwritten.splice(0).flatMap(([id, request]) => {
      request.sendings++;
      return request.message(id);
    });
  }

  /** Notes a reply, and gives up the request that it concludes. */
  settle(id: number, error: ThicketError | undefined): Request | undefined {
    let request = this.released.get(id);
    if (!request) throw new TypeError("a reply answers no request");
    this.released.delete(id);
    const line = this.#lines.get(request.world);
    if (line?.holder !== request) return request;
    line.holder = line.nextSeq = undefined;
    if (request.seq === PROBING_SEQ) {
      line.nextSeq = error?.details.expected as Id | undefined;
      // Whatever else is wrong with the probe is wrong with the tick that waits for it.
      request = line.nextSeq ? undefined : line.waiting.shift();
    } else if (!error && (request.isTick || request.method === "world.create")) {
      line.nextSeq = narrow(BigInt(request.seq) + 1n);
    }
    this.#advance(line);
    return request;
  }

  /** After a lost connection: gives up the requests that must not be sent twice. */
  rewind(error: ThicketError): Request[] {
    const lost = [...this.released].filter(([, sent]) => sent.sendings && !sent.isRepeatable);
    for (const [id] of lost) this.settle(id, error);
    this.#unwritten = [...this.released];
    return lost.map(([, request]) => request);
  }

  drain(): Request[] {
    const waiting = [...this.#lines.values()].flatMap((line) => line.waiting);
    const requests = [...this.released.values(), ...waiting];
    this.released.clear();
    this.#lines.clear();
    this.#unwritten = [];
    return requests;
  }

  #release(request: Request): void {
    this.#lastId = (this.#lastId % 0xffffffff) + 1;
    this.released.set(this.#lastId, request);
    this.#unwritten.push([this.#lastId, request]);
  }

  #advance(line: Line): void {
    while (line.waiting.length && !line.holder) {
      let request = line.waiting[0];
      if (request.isTick && !line.nextSeq) {
        request = new Request("world.tick", { world: line.world, dt: 0 }, true);
      } else {
        line.waiting.shift();
      }
      if (request.isTick) request.seq = line.nextSeq ?? PROBING_SEQ;
      if (!READS.includes(request.method)) line.holder = request;
      this.#release(request);
    }
    if (!line.holder && !line.nextSeq) this.#lines.delete(line.world);
  }
}
