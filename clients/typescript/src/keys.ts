/** Map keys. A brain may name something `__proto__`, which neither an assignment nor the msgpack
 * decoder takes as an ordinary key. */
import type { Values } from "./types.js";

const PROTO = "__proto__";
/** What the decoder is shown in its place. Text that was UTF-8 has no lone surrogate. */
const PROTO_PLACEHOLDER = "\ud800";
const ORDINARY = { writable: true, enumerable: true, configurable: true };
const LONGEST_RECENT_KEY = 16;

/** A key decoder displaces the library's cache, without which rows take much longer to decode. */
const recentKeys = new Array<string>(1024).fill("");

export const keyDecoder = {
  canBeCached: (size: number) => size > 0 && size <= LONGEST_RECENT_KEY,

  decode(bytes: Uint8Array, start: number, size: number): string {
    const slot = (bytes[start] * 37 + bytes[start + size - 1] * 7 + size) % recentKeys.length;
    let key = recentKeys[slot];
    let isSame = key.length === size;
    for (let i = 0; isSame && i < size; i++) isSame = key.charCodeAt(i) === bytes[start + i];
    if (!isSame) {
      key = recentKeys[slot] = Buffer.from(bytes.buffer, bytes.byteOffset + start, size).toString();
    }
    return key === PROTO ? PROTO_PLACEHOLDER : key;
  },
};

export function setKey(map: Values, key: string, value: unknown): void {
  if (key === PROTO) Object.defineProperty(map, key, { ...ORDINARY, value });
  else map[key] = value;
}

/** A decoded map with the placeholder renamed, in its place among the keys. */
export function withOriginalKeys(map: Values): Values {
  if (!(PROTO_PLACEHOLDER in map)) return map;
  const entries = Object.entries(map);
  return Object.fromEntries(
    entries.map(([key, value]) => [key === PROTO_PLACEHOLDER ? PROTO : key, value]),
  );
}
