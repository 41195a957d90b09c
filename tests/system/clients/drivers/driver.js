// Plays scenarios through the TypeScript client; scenarios/README.md describes the conversation.
import { createInterface } from "node:readline";
import { decode, encode, ExtensionCodec } from "@msgpack/msgpack";
import { Client, ThicketError, Tick } from "thicket-client";

const extensionCodec = new ExtensionCodec();
[Uint8Array, Int32Array, Uint32Array, BigUint64Array, Float32Array, Float64Array].forEach(
  (Type, i) =>
    extensionCodec.register({
      type: i + 1,
      encode: () => null,
      decode: (bytes) => new Type(new Uint8Array(bytes).buffer),
    }),
);
const log = [];

function describe(result) {
  if (result instanceof ThicketError) {
    return { ...result.details, error: result.code, message: result.message };
  }
  if (result instanceof Error) throw result;
  if (!(result instanceof Tick)) return result;
  const row = ({ agent, ticket, action, args }) => [agent, ticket, action, args];
  return {
    seq: result.seq,
    cancel: result.cancel.map(({ agent, ticket }) => [agent, ticket]),
    start: result.start.map(row),
    amend: result.amend.map(row),
    claims: result.claims,
    rejected: result.rejected.map(({ id, field }) => [id, field]),
    errors: result.errors.map(({ agent }) => agent),
  };
}

function say(results) {
  const answer = { results: results.map(describe), log: log.splice(0) };
  console.log(Buffer.from(encode(answer, { useBigInt64: true })).toString("hex"));
}

let client, reply;
for await (const line of createInterface({ input: process.stdin })) {
  const heard = decode(Buffer.from(line, "hex"), { useBigInt64: true, extensionCodec });
  if (client) {
    const sent = heard.map(([method, params]) =>
      method === "world.tick"
        ? client.tick(params.world, { ...params, reply })
        : client.call(method, params),
    );
    say(await Promise.all(sent.map((promise) => promise.catch((error) => error))));
    continue;
  }
  reply = heard.reply;
  try {
    client = await Client.connect({
      address: heard.address,
      token: heard.token,
      tokenFile: heard.token_file,
      caFile: heard.ca_file,
      reconnect: heard.reconnect,
      timeoutMs: heard.timeout_ms,
      log: (text) => log.push(text),
    });
    say([{}]);
  } catch (error) {
    say([error]);
  }
}
client?.close();
