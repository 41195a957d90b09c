// Sends recorded requests through the TypeScript client, for interfaces.c.
import { readFileSync } from "node:fs";
import { Readable } from "node:stream";
import { Client } from "thicket-client";
import { unpackStream } from "../../../clients/typescript/dist/codec.js";

const client = await Client.connect({ address: process.env.THICKET_ADDRESS });
const requests = unpackStream(Readable.from([readFileSync(process.argv[2])]));
let spentNs = 0n;
let starts = 0;
let image;
for await (const [method, params, isTimed] of requests) {
  if (method === "world.restore") params.image = image;
  const began = process.hrtime.bigint();
  if (method === "world.tick") {
    starts += (await client.tick(params.world, params)).start.length;
  } else {
    const result = await client.call(method, params);
    starts += result.steps?.length ?? 0;
    image = result.image ?? image;
  }
  if (isTimed) spentNs += process.hrtime.bigint() - began;
}
client.close();
console.log(`${spentNs} ${starts}`);
