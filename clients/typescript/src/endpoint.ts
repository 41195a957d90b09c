/** A daemon's address, and the TLS settings and token that are needed to connect. */
import { readFileSync } from "node:fs";
import net from "node:net";
import tls from "node:tls";
import { ThicketError } from "./errors.js";

export interface EndpointOptions {
  /** "NAME:PORT", "IPV4:PORT", "[IPV6]:PORT" or "unix:PATH". */
  address?: string;
  token?: string;
  tokenFile?: string;
  /** Turns TLS on, and trusts this file's certificates in place of Node's. */
  caFile?: string;
  /** Without it, every address but loopback and a Unix socket gets TLS. */
  trustedNetwork?: boolean;
}

const MAX_SOCKET_PATH_BYTES = 107;

const loopback = new net.BlockList();
loopback.addSubnet("127.0.0.0", 8);
loopback.addAddress("::1", "ipv6");

/** Decodes UTF-8, or UTF-16 that starts with a byte order mark. */
function decodeText(bytes: Buffer): string {
  const mark = bytes.toString("hex", 0, 2);
  if (mark !== "fffe" && mark !== "feff") {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  }
  // The daemon ignores an odd last byte, such as a newline that a shell has appended.
  const units = bytes.subarray(2, bytes.length - (bytes.length % 2));
  return (mark === "feff" ? units.swap16() : units).toString("utf16le");
}

function readText(path: string): string {
  try {
    return decodeText(readFileSync(path));
  } catch (error) {
    throw new ThicketError("bad_request", `cannot use ${path}: ${(error as Error).message}`);
  }
}

function readToken(path: string): string {
  const token = readText(path).replace(/^[ \t\r\n]+|[ \t\r\n]+$/g, "");
  if (token && [...token].every((char) => char >= " ")) return token;
  throw new ThicketError("bad_request", `the token file ${path} is not one line of text`);
}

/** The path of unix:PATH. "unix:7411" has none: it is a port of the host "unix". */
function socketPath(address: string): string | undefined {
  if (!address.startsWith("unix:") || /^unix:\d*$/.test(address)) return undefined;
  const path = address.slice("unix:".length);
  if (path.includes("\0")) {
    throw new ThicketError("bad_request", "the path of a Unix socket cannot hold a zero byte");
  }
  const size = Buffer.byteLength(path);
  if (size <= MAX_SOCKET_PATH_BYTES) return path;
  const rule = `the path of a Unix socket has at most ${MAX_SOCKET_PATH_BYTES} bytes`;
  throw new ThicketError("bad_request", `${rule}, and this one has ${size}`);
}

function nameAndPort(address: string): [string, number] {
  const parts = /^(?:\[([\da-f:.]+)\]|(\w[\w.-]*)):(\d{1,5})$/i.exec(address);
  if (parts && Number(parts[3]) <= 65535) return [parts[1] ?? parts[2], Number(parts[3])];
  const forms = "write NAME:PORT, IPV4:PORT, [IPV6]:PORT or unix:PATH";
  throw new ThicketError("bad_request", `${JSON.stringify(address)} is no address: ${forms}`);
}

export class Endpoint {
  readonly address: string;
  readonly #token?: string;
  readonly #target: { host: string; port: number } | { path: string };
  readonly #tls?: tls.ConnectionOptions;

  constructor({ address = "127.0.0.1:7411", token, tokenFile, ...options }: EndpointOptions) {
    const path = socketPath(address);
    const [name, port] = path ? ["localhost", 0] : nameAndPort(address);
    if (token !== undefined && tokenFile !== undefined) {
      throw new ThicketError("bad_request", "give a token or a token file, not both");
    }
    const host = name === "localhost" ? "127.0.0.1" : name;
    const isLoopback = net.isIP(host) && loopback.check(host, net.isIPv6(host) ? "ipv6" : "ipv4");
    this.address = address;
    this.#token = tokenFile === undefined ? token : readToken(tokenFile);
    this.#target = path ? { path } : { host, port };
    if (options.caFile || !(isLoopback || options.trustedNetwork)) {
      this.#tls = {
        ca: options.caFile ? [readText(options.caFile)] : undefined,
        servername: net.isIP(name) ? undefined : name,
        // Set explicitly, so that no environment variable turns it off.
        rejectUnauthorized: true,
      };
    }
  }

  /** Calls back once the other end, if it speaks TLS, has proved who it is.
   * @internal */
  connect(onOpen: (token: string | undefined) => void): net.Socket {
    const opened = () => onOpen(this.#token);
    const socket = this.#tls
      ? tls.connect({ ...this.#target, ...this.#tls }, opened)
      : net.connect(this.#target, opened);
    return socket.setNoDelay();
  }
}
