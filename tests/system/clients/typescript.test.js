// What only the TypeScript client has. test_programs.py starts the daemon, and loads game.brain.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import net from "node:net";
import os from "node:os";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import tls from "node:tls";
import { encode } from "@msgpack/msgpack";
import { Actions, Client } from "thicket-client";

function inWorld(name, play) {
  test(name, async (t) => {
    const [log, orders, actions] = [[], [], new Actions()];
    const address = process.env.THICKET_ADDRESS;
    const client = await Client.connect({ address, log: (line) => log.push(line) });
    t.after(() => client.close());
    await client.createWorld(name, "game");
    await play({
      world: name,
      client,
      log,
      orders,
      actions,
      keep: (...names) => names.forEach((each) => actions.on(each, (order) => orders.push(order))),
      tick: (update, parts) => client.tick(name, { dt: 1, update, ...parts }, actions),
    });
  });
}

inWorld("an id is a number while that is exact", async ({ client, world }) => {
  const id = BigUint64Array.of(7n, 2n ** 53n - 1n, 2n ** 53n);
  for (const reply of ["columns", "rows"]) {
    const update = [{ id, tree: "talker" }];
    const tick = await client.tick(world, { dt: 1, reply, update });
    assert.deepEqual(
      tick.start.map(({ agent }) => agent),
      [7, 2 ** 53 - 1, 2n ** 53n],
    );
    if (reply === "columns") assert.deepEqual(tick.raw.start.agent, id);
  }
});

inWorld("a query is about the world or an agent", async ({ client, world, tick }) => {
  await tick([{ id: 0, tree: "sentry", hp: 3 }]);
  assert.deepEqual((await client.query(world, 'doing("flee")')).value, [0]);
  assert.deepEqual(await client.query(world, "hp", 0), { type: "int", value: 3 });
});

inWorld("a batch shares its writes, and is written even if it throws", async ({ client }) => {
  const writes = () => Number(/syscw: (\d+)/.exec(readFileSync("/proc/thread-self/io", "utf8"))[1]);
  const before = writes();
  const hellos = client.batch(() => Array.from({ length: 200 }, () => client.call("hello")));
  const written = writes() - before;
  assert.ok(written >= 4 && written < 20, `${written} writes`);
  await Promise.all(hellos);

  let last;
  const fail = () => {
    last = client.call("hello");
    throw new RangeError();
  };
  assert.throws(() => client.batch(fail), RangeError);
  assert.ok((await last).version);
});

inWorld("every kind of array keeps its values", async ({ client, world }) => {
  for (const Type of [Int8Array, Int16Array, Int32Array, BigInt64Array, Float32Array]) {
    const weight = Type.from(["9", "-3", "4"]).subarray(1);
    const update = [{ id: [1, 2], tree: "scout", weight }];
    const { start } = await client.tick(world, { dt: 1, resync: true, update });
    assert.deepEqual(
      start.flatMap(({ args }) => args.weight ?? []),
      [-3, 4],
    );
  }
});

inWorld("a Map and a Set go with their contents", async ({ client, world, tick }) => {
  await tick([{ id: new Set([1, 2n ** 60n]) }, { id: 1, grudges: new Map([[2n ** 60n, 3]]) }]);
  assert.deepEqual((await client.inspect(world, 1)).fields.grudges, { [2n ** 60n]: 3 });
});

inWorld("__proto__ is a name like any other", async ({ client }) => {
  const source = `field __proto__: vec  field größe: int = 2
    action go(__proto__: vec, __aroto__: int, größe: int)  tree t { go(__proto__, 1, größe) }`;
  await client.loadBrain("odd", source);
  await client.createWorld("odd", "odd");
  const update = [{ id: 1, tree: "t", ["__proto__"]: [1, 2, 3] }];
  for (const reply of ["columns", "rows"]) {
    const [{ args }] = (await client.tick("odd", { dt: 1, resync: true, reply, update })).start;
    assert.equal(JSON.stringify(args), '{"__proto__":[1,2,3],"__aroto__":1,"größe":2}');
    assert.equal(Object.getPrototypeOf(args), Object.prototype);
  }
  assert.deepEqual((await client.inspect("odd", 1)).fields["__proto__"], [1, 2, 3]);
});

inWorld("a world takes a planning budget", async ({ client }) => {
  await client.createWorld("slow", "game", 0, { planning_budget: 50_000 });
  const refused = client.createWorld("slower", "game", 0, { planning_budget: 5 });
  await assert.rejects(refused, /planning_budget/);
});

inWorld("what cannot be sent uses up no tick", async ({ tick }) => {
  await assert.rejects(tick([{ id: 2n ** 64n }]), /does not fit in 64 bits/);
  for (const id of [2 ** 53, [1, 2 ** 60], Float64Array.of(2 ** 53)]) {
    await assert.rejects(tick([{ id }]), /give a bigint/);
  }
  await assert.rejects(tick([], { remove: [2 ** 53] }), /give a bigint/);
  await assert.rejects(tick([], { seq: 5 }), /give no seq/);
  assert.equal((await tick([])).seq, 1);
});

inWorld("a sent tick has copied its arrays", async ({ client, world }) => {
  const hp = Int32Array.of(50);
  client.tick(world, { dt: 1 });
  const sent = client.tick(world, { dt: 1, update: [{ id: [1], hp, tree: "sentry" }] });
  hp[0] = 1;
  assert.equal((await sent).start[0].action, "patrol");
});

inWorld("a saved world is restored", async ({ client, world, tick }) => {
  // Large enough for its chunks to be gathered.
  await tick([{ id: new Uint32Array(200_000).map((_, i) => i) }]);
  const { image } = await client.call("world.save", { world });
  await client.call("world.restore", { world: "copy", image });
  assert.equal((await client.tick("copy", { dt: 1 })).seq, 2);
});

inWorld("results reach the tree even after a failed tick", async ({ tick, keep, orders }) => {
  keep("find_cover", "move_to", "say");
  await tick([{ id: [1, 2], tree: "soldier" }]);
  orders[0].succeed([3, 4]);
  orders[1].fail("no cover");
  await assert.rejects(tick([{ hp: 1 }]), { code: "bad_request" });
  await tick([]);
  assert.deepEqual(
    orders.slice(2).map(({ args }) => args),
    [{ to: [3, 4, 0] }, { text: "no cover" }],
  );
});

inWorld("orders are amended and cancelled", async ({ tick, keep, orders }) => {
  keep("chase");
  await tick([{ id: [1, 2, 3, 4], tree: "hound", foe: 9 }, { id: 9 }]);
  const seen = [];
  for (const order of orders) order.signal.onabort = () => seen.push(order.agent);
  orders[0].onAmend = () => seen.push(orders[0].args);
  await tick([{ id: 9, pos: [5, 0] }]);
  await tick([{ id: 1, tree: null }]);
  await tick([], { remove: [2n] });
  await tick([{ id: BigUint64Array.of(4n, 9n) }], { full: true });
  assert.deepEqual(seen, [{ to: [5, 0, 0] }, 1, 2, 3]);
  await tick([], { resync: true });
  assert.deepEqual(
    orders.map(({ signal }) => signal.aborted),
    [true, true, true, true, false],
  );
});

inWorld("promises are actions", async ({ tick, keep, orders, actions, log }) => {
  keep("move_to", "say");
  actions.on("find_cover", async ({ agent, signal }) => {
    if (agent === 2) throw new Error("no cover");
    if (agent === 3) await sleep(1e9, null, { signal });
    return [3, 4];
  });
  await tick([
    { id: [1, 2, 3], tree: "soldier" },
    { id: [4, 5], tree: "sentry" },
  ]);
  await sleep(0);
  await tick([{ id: 3, tree: null }]);
  await sleep(0);
  assert.deepEqual(
    orders.map(({ args }) => args),
    [{ to: [3, 4, 0] }, { text: "no cover" }],
  );
  assert.deepEqual(log, [
    "no handler for patrol",
    "the handler of find_cover failed for agent 2: no cover",
  ]);
});

test("a big-endian machine swaps the bytes of typed arrays", async (t) => {
  const client = await Client.connect({ address: process.env.THICKET_ADDRESS });
  t.after(() => client.close());
  await client.createWorld("swapped", "game");
  t.mock.method(os, "endianness", () => "BE");
  // These are the bytes that such a machine has for the id 0x01020304.
  const id = new Uint32Array(Uint8Array.of(1, 2, 3, 4).buffer);
  const { raw } = await client.tick("swapped", { dt: 1, update: [{ id, tree: "sentry" }] });
  assert.deepEqual(raw.start.agent, id);
  assert.equal((await client.inspect("swapped", 0x01020304)).tree, "sentry");
});

test("a reply may have more than 100 MiB", async (t) => {
  const image = Buffer.alloc(101 << 20, 7);
  const replies = [
    [1, 0, null, { limits: { message_bytes: 1000 } }],
    [1, 1, null, { image }],
  ];
  const answer = (peer) => peer.on("data", () => peer.write(encode(replies.shift())));
  const server = net.createServer(answer);
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  const client = await Client.connect({ address: `127.0.0.1:${server.address().port}` });
  t.after(() => client.close());
  assert.ok(image.equals((await client.call("world.save", { world: "w" })).image));
});

test("TLS is the default beyond loopback", async (t) => {
  for (const [name, module] of Object.entries({ tls, net })) {
    t.mock.method(module, "connect", () => new net.Socket().destroy(new Error(`by ${name}`)));
  }
  for (const address of ["example.invalid:1", "192.0.2.1:1", "[2001:db8::1]:1"]) {
    await assert.rejects(Client.connect({ address }), /by tls/);
    await assert.rejects(Client.connect({ address, trustedNetwork: true }), /by net/);
  }
  for (const address of ["localhost:1", "127.0.0.2:1", "[::1]:1"]) {
    await assert.rejects(Client.connect({ address }), /by net/);
  }
});
