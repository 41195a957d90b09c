/** A request to the daemon, and the messages that carry it. */
import { pack } from "./codec.js";
import type { ThicketError } from "./errors.js";
import { RESENDABLE } from "./method_traits.js";
import type { Id, Values } from "./types.js";

/** Enough for a message's head, and for the parameters that describe a part of an image. */
const PART_OVERHEAD_BYTES = 100;

/** Its parameters are copied at once, so the caller may reuse their arrays. */
export class Request {
  readonly world?: string;
  readonly isResync: boolean;
  readonly isResendable: boolean;
  protected readonly packed: Uint8Array;
  sendCount = 0;
  /** One for each message of the latest send. */
  awaitedReplies = 0;
  /** The first error among those replies. */
  firstError?: ThicketError;
  finish: (error: ThicketError | undefined, result?: unknown) => void = () => {};

  constructor(
    readonly method: string,
    params: Values,
  ) {
    if (typeof params.world === "string") this.world = params.world;
    this.isResync = method === "world.tick" && Boolean(params.resync);
    this.isResendable = (params.seq ?? null) !== null || RESENDABLE.has(method);
    this.packed = pack(params);
  }

  /** Counts the request as sent, and gives the messages to write. They all have this `id`. */
  takeMessages(id: number, messageBytes = 0): Uint8Array[] {
    const head = pack([0, id, this.method, [null]]).subarray(0, -1);
    const messages = this.packedParams?.(messageBytes) ?? [[this.packed]];
    this.sendCount++;
    this.awaitedReplies = messages.length;
    this.firstError = undefined;
    return messages.map((pieces) => Buffer.concat([head, ...pieces]));
  }

  /** The pieces of each message's parameters, where they are not simply `packed`. */
  protected packedParams?(messageBytes: number): Uint8Array[][];
}

function lateEntries(isResync: boolean, seq: Id, lastTicket: number): Values {
  return isResync ? { last_ticket: lastTicket, seq } : { seq };
}

/** A tick that gets its `seq`, and with `resync` its `last_ticket`, when its turn comes. */
export class NumberedTick extends Request {
  seq: Id = 0;
  lastTicket: number;
  readonly #early: Uint8Array;

  constructor({ last_ticket: lastTicket, ...params }: Values) {
    if ("seq" in params) throw new TypeError("the client numbers ticks: give no seq");
    const ownTicket = Number(lastTicket ?? 0);
    if (!Number.isSafeInteger(ownTicket)) throw new TypeError("last_ticket must be a ticket");
    // Without `resync`, the daemon gets `last_ticket` as it is, and says what is wrong.
    const early = params.resync ? params : { ...params, last_ticket: lastTicket };
    // The late entries are counted in the map's header, and then cut off its end.
    super("world.tick", { ...early, ...lateEntries(Boolean(params.resync), 0, ownTicket) });
    this.lastTicket = ownTicket;
    this.#early = this.packed.subarray(0, -this.#packedLateEntries().length);
  }

  #packedLateEntries(): Uint8Array {
    // A small map has a header of one byte.
    return pack(lateEntries(this.isResync, this.seq, this.lastTicket)).subarray(1);
  }

  protected override packedParams(): Uint8Array[][] {
    return [[this.#early, this.#packedLateEntries()]];
  }
}

/** A `world.restore`, which goes in parts if its image does not fit in one message. */
class Restore extends Request {
  readonly #params: Values;
  readonly #image: Buffer;

  constructor(params: Values, image: Uint8Array) {
    super("world.restore", params);
    this.#params = params;
    this.#image = Buffer.from(image);
  }

  protected override packedParams(messageBytes: number): Uint8Array[][] {
    const size = this.#image.length;
    const room = messageBytes - this.packed.length - PART_OVERHEAD_BYTES;
    if (size <= room || room <= 0) return [[pack({ ...this.#params, image: this.#image })]];
    const messages = [];
    for (let offset = 0; offset < size; offset += room) {
      const image = this.#image.subarray(offset, offset + room);
      messages.push([pack({ ...this.#params, image, offset, more: offset + room < size })]);
    }
    return messages;
  }
}

export function requestFor(method: string, params: Values): Request {
  const { image, ...rest } = params;
  const isWholeImage = image instanceof Uint8Array && !("offset" in rest || "more" in rest);
  if (method === "world.restore" && isWholeImage) return new Restore(rest, image);
  return new Request(method, params);
}
