/** JavaScript values to and from msgpack, with typed arrays and exact 64-bit numbers. */
import os from "node:os";
import type { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { Decoder, Encoder, ExtData } from "@msgpack/msgpack";
import { keyDecoder, withOriginalKeys } from "./keys.js";
import type { Id, Values } from "./types.js";

/** In the order of their extension types, from 1. */
const ELEMENTS = [Uint8Array, Int32Array, Uint32Array, BigUint64Array, Float32Array, Float64Array];

const COPIED_BYTES_PER_MS = 500_000;

const encoder = new Encoder({ useBigInt64: true, ignoreUndefined: true });

export function narrow(value: Id): Id {
  if (typeof value === "number") return value;
  const number = Number(value);
  return Number.isSafeInteger(number) ? number : value;
}

/** Such a number may have been rounded to another entity's id, which the daemon cannot tell. */
export function refuseInexactIds(ids: unknown): void {
  const isList = Array.isArray(ids) || ids instanceof Float64Array || ids instanceof Set;
  for (const id of isList ? ids : [ids]) {
    if (typeof id === "number" && id > Number.MAX_SAFE_INTEGER) {
      throw new RangeError(`the id ${id} is too large for a number: give a bigint`);
    }
  }
}

/** Converts between the machine's byte order and the wire's, which is little-endian. */
function convertByteOrder(bytes: Uint8Array, elementBytes: number): Uint8Array {
  if (os.endianness() === "LE" || elementBytes === 1) return bytes;
  const copy = Buffer.from(bytes);
  return elementBytes === 4 ? copy.swap32() : copy.swap64();
}

function typedArray(view: ArrayBufferView): unknown {
  if (Buffer.isBuffer(view)) return view;
  const type = ELEMENTS.findIndex((element) => view instanceof element) + 1;
  if (type) {
    const bytes = new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
    return new ExtData(type, convertByteOrder(bytes, ELEMENTS[type - 1].BYTES_PER_ELEMENT));
  }
  if (view instanceof DataView) throw new TypeError("cannot send a DataView");
  return Array.from(view as unknown as Iterable<Id>);
}

/** Left to itself, the encoder would send a Map as empty, and wrap a large bigint around. */
function toWire(value: unknown): unknown {
  if (typeof value === "bigint" && (value >= 2n ** 64n || value < -(2n ** 63n))) {
    throw new RangeError(`${value} does not fit in 64 bits`);
  }
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map(toWire);
  if (ArrayBuffer.isView(value)) return typedArray(value);
  if (value instanceof Map) return toWire(Object.fromEntries(value));
  if (Symbol.iterator in value) return Array.from(value as Iterable<unknown>, toWire);
  const copy: Values = { ...value };
  for (const key in copy) copy[key] = toWire(copy[key]);
  return copy;
}

/** Changes `value` in place where it can. */
function fromWire(value: unknown): unknown {
  if (typeof value === "bigint") return narrow(value);
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) {
    for (let i = 0; i < value.length; i++) value[i] = fromWire(value[i]);
  } else if (value instanceof ExtData) {
    const element = ELEMENTS[value.type - 1];
    if (!element) return value;
    const bytes = convertByteOrder(value.data as Uint8Array, element.BYTES_PER_ELEMENT);
    // The copy is aligned, which the bytes in a message are not.
    return new element(new Uint8Array(bytes).buffer);
  } else if (value instanceof Uint8Array) {
    return Buffer.from(value);
  } else {
    const map = value as Values;
    for (const key in map) map[key] = fromWire(map[key]);
    return withOriginalKeys(map);
  }
  return value;
}

export function pack(value: unknown): Uint8Array {
  return encoder.encode(toWire(value));
}

/** For each chunk, the decoder copies all that it has of an unfinished value, which is quadratic.
 * So in a long message, chunks are gathered for about as long as that copy would take. */
async function* gathered(stream: Readable, message: { bytes: number }): AsyncGenerator<Buffer> {
  for await (const first of stream) {
    const chunks: Buffer[] = [first];
    const waitMs = Math.floor(message.bytes / COPIED_BYTES_PER_MS);
    if (waitMs) {
      const take = () => {
        for (let chunk; (chunk = stream.read());) chunks.push(chunk);
      };
      stream.on("readable", take);
      take();
      await sleep(waitMs);
      stream.off("readable", take);
    }
    const bytes = chunks.length > 1 ? Buffer.concat(chunks) : first;
    message.bytes += bytes.length;
    yield bytes;
  }
}

export async function* unpackStream(stream: Readable): AsyncGenerator<unknown> {
  const decoder = new Decoder({ useBigInt64: true, keyDecoder, mapKeyConverter: (key) => `${key}` });
  const unfinished = { bytes: 0 };
  for await (const message of decoder.decodeStream(gathered(stream, unfinished))) {
    unfinished.bytes = 0;
    yield fromWire(message);
  }
}
