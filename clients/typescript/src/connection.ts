/** Keeps a connection while there are requests, and sends them again over the next one. */
import type { Socket } from "node:net";
import type { TLSSocket } from "node:tls";
import { unpackStream } from "./codec.js";
import { Endpoint, type EndpointOptions } from "./endpoint.js";
import { ThicketError } from "./errors.js";
import { Outbox } from "./outbox.js";
import { Request } from "./request.js";
import type { Log, Values } from "./types.js";

export interface ConnectionOptions extends EndpointOptions {
  /** After a lost connection, connect again and resend. True by default. */
  reconnect?: boolean;
  /** The client ends if a reply takes longer. 30,000 by default; Infinity waits for ever. */
  timeoutMs?: number;
}

const HELLO_ID = 0;
const MIN_BACKOFF_MS = 20;
const MAX_BACKOFF_MS = 1000;
const ATTEMPT_MS = 10_000;
const CLOSING_MS = 1000;
/** A batch is written in parts of this size, so that the daemon works while the game sends. */
const BATCH_REQUESTS = 64;
/** A longer timer would fire at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

function daemonError(failure: Values): ThicketError {
  return new ThicketError(`${failure.code}`, `${failure.message}`, failure);
}

export class Connection {
  hello?: Values;
  outage?: ThicketError;
  failure?: ThicketError;
  readonly #endpoint: Endpoint;
  readonly #outbox = new Outbox();
  readonly #log: Log;
  readonly #reconnects: boolean;
  readonly #timeoutMs: number;
  #socket?: Socket;
  #backoffTimer?: NodeJS.Timeout;
  #backoffMs = MIN_BACKOFF_MS;
  #hasHello = false;
  #openBatches = 0;
  /** The requests that batches have collected since the last write. */
  #collected = 0;
  /** The daemon's limit, known once it has answered hello. */
  #messageBytes = 0;
  #onHello?: (error?: ThicketError) => void;

  constructor(options: ConnectionOptions, log: Log) {
    this.#endpoint = new Endpoint(options);
    this.#log = log;
    this.#reconnects = options.reconnect ?? true;
    this.#timeoutMs = options.timeoutMs ?? 30_000;
  }

  /** Makes the first connection, with one attempt. */
  open(): Promise<void> {
    return new Promise((resolve, reject) => {
      const timer = this.#startTimer();
      this.#onHello = (error) => {
        clearTimeout(timer);
        if (error) reject(error);
        else resolve();
      };
      void this.#runConnection();
    });
  }

  /** `read` runs as the reply arrives, and so before that of any later reply. */
  send<T>(request: Request, read: (result: unknown) => T): Promise<T> {
    if (this.failure) return Promise.reject(this.failure);
    return new Promise((resolve, reject) => {
      const timer = this.#startTimer();
      request.finish = (error, result) => {
        clearTimeout(timer);
        if (error) return reject(error);
        try {
          resolve(read(result));
        } catch (problem) {
          reject(problem);
        }
      };
      this.#outbox.add(request);
      if (!this.#socket && !this.#backoffTimer && this.#outbox.released.size) {
        void this.#runConnection();
      }
      if (!this.#openBatches || ++this.#collected >= BATCH_REQUESTS) this.#flush();
      // The client itself may have failed the request.
      if (this.#outbox.finished.length) queueMicrotask(() => this.#deliverOutcomes());
    });
  }

  batch<T>(makeRequests: () => T): T {
    this.#openBatches++;
    try {
      return makeRequests();
    } finally {
      if (--this.#openBatches === 0) this.#flush();
    }
  }

  end(error: ThicketError): void {
    this.failure ??= error;
    clearTimeout(this.#backoffTimer);
    this.#disconnect();
    this.#onHello?.(this.failure);
    this.#outbox.failAll(this.failure);
    this.#deliverOutcomes();
  }

  /** Ending a socket writes TLS's close_notify. That is left out if it would have to wait. */
  #disconnect(): void {
    const socket = this.#socket;
    if (socket?.writable && this.#hasHello && !socket.writableLength) {
      socket.end(() => socket.destroy());
      setTimeout(() => socket.destroy(), CLOSING_MS).unref();
    } else {
      socket?.destroy();
    }
  }

  /** Runs the game's code, which may make requests of its own. */
  #deliverOutcomes(): void {
    for (const { request, error, result } of this.#outbox.finished.splice(0)) {
      request.finish(error, result);
    }
  }

  #startTimer(): NodeJS.Timeout | undefined {
    if (this.#timeoutMs > LONGEST_TIMER_MS) return undefined;
    return setTimeout(() => {
      const why = this.outage ? ` (${this.outage.message})` : "";
      const message = `no reply from ${this.#endpoint.address} in ${this.#timeoutMs} ms${why}`;
      this.end(new ThicketError("timeout", message));
    }, this.#timeoutMs);
  }

  #flush(): void {
    this.#collected = 0;
    if (this.#hasHello) this.#write(this.#outbox.takeMessages(this.#messageBytes));
  }

  #write(messages: Uint8Array[]): void {
    this.#socket?.cork();
    for (const message of messages) this.#socket?.write(message);
    this.#socket?.uncork();
  }

  async #runConnection(): Promise<void> {
    const socket = this.#endpoint.connect((token) => {
      socket.setTimeout(0);
      this.#write(new Request("hello", { token }).takeMessages(HELLO_ID));
    });
    socket.setTimeout(ATTEMPT_MS, () => socket.destroy(new Error("no answer within 10 seconds")));
    this.#socket = socket;
    let socketError: Error | undefined;
    socket.on("error", (error) => (socketError = error));
    let cause = new Error("the daemon closed it");
    let isPermanent = false;
    try {
      for await (const message of unpackStream(socket)) this.#take(message as unknown[]);
    } catch (error) {
      isPermanent = error !== socketError && !(error instanceof ThicketError);
      cause = isPermanent ? new Error("it does not speak Thicket's protocol") : (error as Error);
    }
    socket.destroy();
    this.#socket = undefined;
    const isRefused =
      Boolean((socket as TLSSocket).authorizationError) ||
      (cause instanceof ThicketError && cause.code === "unauthorized");
    const code = isRefused ? "unauthorized" : "connection";
    this.#onDisconnect(code, cause.message, isRefused || isPermanent);
  }

  #take([kind, key, body, result]: unknown[]): void {
    if (kind === 2) {
      if (key === "closing") throw daemonError((body as Values[])[0]);
      return;
    }
    const error = body === null ? undefined : daemonError(body as Values);
    if (key === HELLO_ID) {
      if (error) throw error;
      if (this.outage) this.#log(`reached ${this.#endpoint.address}`);
      this.#messageBytes = (result as { limits: { message_bytes: number } }).limits.message_bytes;
      this.hello = result as Values;
      this.outage = undefined;
      this.#hasHello = true;
      this.#onHello?.();
      return this.#flush();
    }
    this.#backoffMs = MIN_BACKOFF_MS;
    this.#outbox.takeReply(key as number, error, result);
    this.#flush();
    this.#deliverOutcomes();
  }

  #onDisconnect(code: string, why: string, isPermanent: boolean): void {
    const what = this.#hasHello ? "lost the connection to" : "cannot connect to";
    const error = new ThicketError(code, `${what} ${this.#endpoint.address}: ${why}`);
    this.#hasHello = false;
    if (this.failure || isPermanent || !this.#reconnects || !this.hello) return this.end(error);
    // At random, so that a restarted daemon doesn't get all its clients at once.
    const backoffMs = (this.#backoffMs * (1 + Math.random())) / 2;
    this.#backoffMs = Math.min(2 * this.#backoffMs, MAX_BACKOFF_MS);
    this.#backoffTimer = setTimeout(() => {
      this.#backoffTimer = undefined;
      if (this.#outbox.released.size) void this.#runConnection();
    }, backoffMs);
    if (!this.outage) this.#log(`${error.message}; trying again`);
    this.outage = error;
    this.#outbox.requeue(error);
    this.#deliverOutcomes();
  }
}
