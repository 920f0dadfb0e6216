import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { after, test } from "node:test";
import { desc, eq, gte, inArray, sql } from "drizzle-orm";
import { drizzle } from "drizzle-orm/node-postgres";
import { migrate } from "drizzle-orm/node-postgres/migrator";
import { timestamp } from "ksid";
import { publicId } from "ksid/drizzle";
import * as schema from "./drizzle-schema.mjs";
import * as t from "./support.cjs";

const { comments, posts } = schema;

/** drizzle-kit exits with 0 after an error, so the tests read what it prints. */
function kit(command: string, schema: string, options: string): string {
  const line = `drizzle-kit ${command} --dialect postgresql --schema ${schema} ${options} 2>&1`;
  return execSync(line, { encoding: "utf8" });
}

function open(database: string) {
  const db = drizzle({ connection: { database }, schema });
  after(() => db.$client.end());
  return db;
}

const database = t.newDatabase();
const db = open(database);
kit("generate", "drizzle-schema.mts", "--out migrations");
await migrate(db, { migrationsFolder: "migrations" });

test("generate and push leave ksid's objects alone, and find no drift", () => {
  const push = (to: string) => kit("push", "drizzle-schema.mts", `--url postgresql:///${to}`);
  assert.match(kit("generate", "drizzle-schema.mts", "--out migrations"), /No schema changes/);
  assert.match(push(database), /No changes detected/);
  assert.match(push(t.newDatabase()), /Changes applied/);
});

test("a uuid key is converted", async () => {
  const database = t.newDatabase();
  const db = open(database);
  const generate = (name: string, key: string, type: string) => {
    writeFileSync(
      "converted.ts",
      `import { pgTable, uuid } from "drizzle-orm/pg-core";
      import { ulid, ulidKey } from "ksid/drizzle";
      export const users = pgTable("users", { id: ${key} });
      export const orders = pgTable("orders", { user_id: ${type}().references(() => users.id) });`,
    );
    kit("generate", "converted.ts", `--out converted --name ${name}`);
  };
  generate("uuid", "uuid().primaryKey().defaultRandom()", "uuid");
  await migrate(db, { migrationsFolder: "converted" });
  t.psql(database, `INSERT INTO users VALUES ('${t.AS_UUID}'); INSERT INTO orders TABLE users`);

  generate("ulid", "ulidKey()", "ulid");
  const file = "converted/0001_ulid.sql";
  writeFileSync(file, readFileSync(file, "utf8").replaceAll('"undefined".', ""));
  await migrate(db, { migrationsFolder: "converted" });
  assert.deepEqual(t.psql(database, "TABLE orders"), [t.ID]);
  const [made] = t.psql(database, "INSERT INTO users DEFAULT VALUES RETURNING id");
  assert.ok(Math.abs(timestamp(made).getTime() - Date.now()) < 3600_000);
});

test("spellings, the time and public IDs find their row by the key", async () => {
  t.psql(database, t.HISTORY);
  await db.insert(posts).values({ id: t.ID });
  const select = () => db.select({ id: posts.id, public: publicId("user", posts.id) }).from(posts);
  for (const query of [
    ...t.SPELLINGS.map((id) => select().where(eq(posts.id, id))),
    select().where(inArray(posts.id, t.SPELLINGS)),
    select().where(gte(posts.createdAt, t.TIME)),
    select().orderBy(desc(posts.createdAt)).limit(1),
    select().where(eq(publicId("user", posts.id), t.PUBLIC_ID)),
  ]) {
    assert.deepEqual(await query, [{ id: t.ID, public: t.PUBLIC_ID }]);
    const plan = await db.execute(sql`EXPLAIN ${query}`);
    assert.ok(t.readsOnlyTheKey(plan.rows), query.toSQL().sql);
  }
  await assert.rejects(async () => select().where(eq(posts.id, "junk")), t.BAD_REQUEST);
});

test("bulk inserts, relations and arrays", async () => {
  const values = [...Array(500).keys()].map((n) => ({ n, links: t.SPELLINGS }));
  const rows = await db.insert(posts).values(values).returning();
  for (const row of rows) assert.deepEqual(row.createdAt, timestamp(row.id));
  const post = { ...rows[7], n: 7, links: [t.ID, t.ID, t.ID] };
  const [comment] = await db.insert(comments).values({ postId: post.id.toLowerCase() }).returning();
  assert.deepEqual(await db.query.comments.findMany({ with: { post: true } }), [
    { id: comment.id, postId: post.id, post },
  ]);
  const withNull = db.update(posts).set({ links: sql`'{NULL}'` });
  assert.deepEqual((await withNull.where(eq(posts.n, 1)).returning())[0].links, [null]);
});
