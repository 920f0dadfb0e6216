// ksid with node-postgres. IDs are strings, and nothing needs registering.
import assert from "node:assert/strict";
import pg from "pg";

const client = new pg.Client();
await client.connect();
await client.query("BEGIN"); // never committed

async function column(text, ...values) {
  const { rows } = await client.query({ text, values, rowMode: "array" });
  return rows.map(([first]) => first);
}

// Insert with the default, and read the ID back.
const { rows } = await client.query(
  `INSERT INTO events (body) VALUES ($1)
   RETURNING id, id::uuid AS uuid, ulid_timestamp(id) AS "createdAt"`,
  ["hello"],
);
const [{ id, uuid, createdAt }] = rows;

// Look it up by either spelling, alone or in an array.
for (const key of [id, uuid]) {
  assert.deepEqual(await column("SELECT id FROM events WHERE id = $1", key), [id]);
  assert.deepEqual(await column("SELECT id FROM events WHERE id = ANY($1)", [key]), [id]);
}
assert.deepEqual(await column("SELECT id FROM events WHERE id = $1::uuid", uuid), [id]);

// A time range reads the primary key.
const inRange = "SELECT id FROM events WHERE ulid_timestamp(id) BETWEEN $1 AND $2";
assert.deepEqual(await column(inRange, new Date(createdAt - 3600_000), createdAt), [id]);

// A ulid[] result is one string. Ask for text[] to get an array.
const arrayOf = (item) => column(`SELECT array_agg(${item}) FROM events WHERE id = $1`, id);
assert.deepEqual(await arrayOf("id"), [`{${id}}`]);
assert.deepEqual(await arrayOf("id::text"), [[id]]);

// A Snowflake ID arrives as a string. Keep it one, or make it a BigInt: a Number would round it.
const [messageId] = await column("INSERT INTO messages (body) VALUES ('hello') RETURNING id");
assert.ok(BigInt(messageId) > Number.MAX_SAFE_INTEGER);
for (const key of [messageId, BigInt(messageId)]) {
  assert.deepEqual(await column("SELECT id FROM messages WHERE id = $1", key), [messageId]);
}

await client.end();
