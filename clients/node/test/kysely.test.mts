import assert from "node:assert/strict";
import { after, test } from "node:test";
import { parse, timestamp } from "ksid";
import {
  type CreatedAt,
  type UlidKey,
  addCreatedAt,
  addUlidKey,
  publicId,
  ulid,
} from "ksid/kysely";
import { register } from "ksid/pg";
import { Kysely, PostgresDialect, sql } from "kysely";
import { Migrator } from "kysely/migration";
import pg from "pg";
import * as t from "./support.cjs";

interface Tables {
  posts: { id: UlidKey; created_at: CreatedAt; n: number | null; parent: string | null };
}

const database = t.newDatabase();
const pool = new pg.Pool({ database, onConnect: register });
const db = new Kysely<Tables>({ dialect: new PostgresDialect({ pool }) });
after(() => db.destroy());

const up = (db: Kysely<unknown>) =>
  db.schema
    .createTable("posts")
    .$call(addUlidKey)
    .$call(addCreatedAt)
    .addColumn("n", "integer")
    .addColumn("parent", ulid, (column) => column.references("posts.id"))
    .execute();
const provider = { getMigrations: async () => ({ first: { up } }) };
assert.ifError((await new Migrator({ db, provider }).migrateToLatest()).error);

test("reflection", async () => {
  const posts = (await db.introspection.getTables()).find((table) => table.name === "posts");
  assert.equal(posts?.columns[0].dataType, "ulid");
});

test("spellings, the time and public IDs find their row by the key", async () => {
  t.psql(database, t.HISTORY);
  await db.insertInto("posts").values({ id: t.ID }).execute();
  const posts = db.selectFrom("posts").select(["id", publicId("user").as("public")]);
  for (const query of [
    ...t.SPELLINGS.map((id) => posts.where("id", "=", parse(id))),
    posts.where("created_at", ">=", t.TIME),
    posts.orderBy("created_at", "desc").limit(1),
    posts.where(publicId("user"), "=", t.PUBLIC_ID),
  ]) {
    assert.deepEqual(await query.execute(), [{ id: t.ID, public: t.PUBLIC_ID }]);
    assert.ok(t.readsOnlyTheKey(await query.explain()), query.compile().sql);
  }
});

test("bulk inserts and arrays", async () => {
  const values = [...Array(500).keys()].map((n) => ({ n }));
  const rows = await db.insertInto("posts").values(values).returningAll().execute();
  for (const row of rows) assert.deepEqual(row.created_at, timestamp(row.id));
  const ids = sql<string[]>`array_agg(id ORDER BY n)`.as("ids");
  const found = await db.selectFrom("posts").select(ids).where("n", ">=", 0).execute();
  assert.deepEqual(found, [{ ids: rows.map((row) => row.id) }]);
});
