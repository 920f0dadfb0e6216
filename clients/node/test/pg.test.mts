import assert from "node:assert/strict";
import { after, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { type FollowOptions, follow, register } from "ksid/pg";
import pg from "pg";
import { ID, newDatabase } from "./support.cjs";

const pool = new pg.Pool({ database: newDatabase(), onConnect: register });
after(() => pool.end());
await pool.query("CREATE TABLE events (id ulid PRIMARY KEY DEFAULT ulid_generate(), n int)");

async function read(count: number, table: string, options: FollowOptions = {}) {
  const found = [];
  for await (const row of follow<{ n: number }>(pool, table, { interval: 10, ...options })) {
    if (found.push(row.n) === count) break;
  }
  return found;
}

test("arrays", async () => {
  const query = "SELECT $1::ulid[] AS a, '{}'::ulid[] AS b, $2::ulid[] AS c";
  const { rows } = await pool.query(query, [[[ID.toLowerCase()], [null]], `[0:0]={${ID}}`]);
  assert.deepEqual(rows, [{ a: [[ID], [null]], b: [], c: [ID] }]);
});

test("a feed waits for a slow transaction, and is not read within one", async () => {
  const slow = await pool.connect();
  await slow.query("BEGIN; INSERT INTO events (n) VALUES (1)");
  await pool.query("INSERT INTO events (n) SELECT generate_series(2, 5)");
  const reading = read(5, "events", { batch: 2 });
  await assert.rejects(follow(slow, "events").next(), /transaction/);
  await setTimeout(200);
  await slow.query("COMMIT");
  slow.release();
  assert.deepEqual(await reading, [1, 2, 3, 4, 5]);
});

test("a feed resumes in any table, and ends on a signal", async () => {
  await pool.query(`CREATE TABLE "Odd ""name" ("Key" uuid DEFAULT uuidv7_generate(), n int)`);
  const { rows } = await pool.query(`INSERT INTO "Odd ""name" (n) VALUES (1), (2) RETURNING *`);
  const stop = new AbortController();
  const options = { column: "Key", after: rows[0].Key, interval: 1e9, signal: stop.signal };
  const feed = follow(pool, 'public.Odd "name', options);
  assert.deepEqual((await feed.next()).value, rows[1]);
  const waiting = feed.next();
  stop.abort();
  assert.equal((await waiting).done, true);
});

test("a feed retries only serialization failures", async () => {
  await pool.query(`
    CREATE TABLE two AS SELECT ulid_generate() AS id, n FROM generate_series(1, 2) n;
    CREATE SEQUENCE calls;
    CREATE FUNCTION fail_once(state text) RETURNS boolean LANGUAGE plpgsql AS $$ BEGIN
      IF nextval('calls') = 1 THEN RAISE 'once' USING ERRCODE = state; END IF;
      RETURN true;
    END $$;
    CREATE VIEW retried AS SELECT * FROM two WHERE fail_once('40001');
    CREATE VIEW broken AS SELECT * FROM two WHERE fail_once('55000')`);
  assert.deepEqual(await read(2, "retried"), [1, 2]);
  await pool.query("ALTER SEQUENCE calls RESTART");
  await assert.rejects(read(2, "broken"), /once/);
});
