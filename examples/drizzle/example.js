// ksid with Drizzle, through node-postgres. The column type is in schema.js.
import assert from "node:assert/strict";
import { between, eq, inArray, sql } from "drizzle-orm";
import { drizzle } from "drizzle-orm/node-postgres";
import pg from "pg";
import { events, messages, ulidTimestamp } from "./schema.js";

const client = new pg.Client();
await client.connect();
await client.query("BEGIN"); // never committed
const db = drizzle(client);

// Insert with the default, and read the ID back.
const [{ id, uuid, createdAt }] = await db
  .insert(events)
  .values({ body: "hello" })
  .returning({ id: events.id, uuid: sql`${events.id}::uuid`, createdAt: ulidTimestamp(events.id) });

const expected = [{ id, body: "hello" }];
const find = (condition) => db.select().from(events).where(condition);

// Look it up by either spelling, alone or in an array.
for (const key of [id, uuid]) {
  assert.deepEqual(await find(eq(events.id, key)), expected);
  assert.deepEqual(await find(inArray(events.id, [key])), expected);

  // Without sql.param(), Drizzle would spread the array into a list.
  assert.deepEqual(await find(sql`${events.id} = ANY(${sql.param([key])})`), expected);
}

// A time range reads the primary key.
const hourBefore = new Date(createdAt - 3600_000);
assert.deepEqual(await find(between(ulidTimestamp(events.id), hourBefore, createdAt)), expected);

// A Snowflake ID is a BigInt.
const [message] = await db.insert(messages).values({ body: "hello" }).returning();
assert.equal(typeof message.id, "bigint");
assert.deepEqual(await db.select().from(messages).where(eq(messages.id, message.id)), [message]);

await client.end();
