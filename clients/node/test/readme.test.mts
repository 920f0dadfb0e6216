// The examples of the installed package's README, each between what it assumes and a check.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { ID, newDatabase, psql } from "./support.cjs";

const readme = readFileSync("node_modules/ksid/README.md", "utf8");
const examples = [...readme.matchAll(/^```ts\n(.*?)^```/gms)].map((found) => found[1]);
const [drizzle, typeorm, kysely, feed] = examples;

const programs = {
  drizzle: `
    import { eq } from "drizzle-orm";
    import { drizzle } from "drizzle-orm/node-postgres";
    import { pgTable } from "drizzle-orm/pg-core";
    const db = drizzle({ connection: {} });
    const users = pgTable("users", { id: ulidKey() });
    await db.execute("CREATE TABLE posts AS SELECT '${ID}'::ulid AS id");
    const text = String((await db.execute("SELECT ksid_public_id('post', id) t FROM posts")).rows[0].t);
    ${drizzle.replace("await db.select", "const rows = $&")}
    assert.deepEqual(rows, [{ id: text }]);
    await db.$client.end();`,
  typeorm: `
    import { Column, DataSource, Entity, PrimaryColumn, VirtualColumn } from "typeorm";
    ${typeorm.replace("export default", "const db =")}
    await (await db.initialize()).synchronize();
    const { id } = await db.manager.save(Post, { source: "${ID}" });
    const { publicId: shown } = await db.manager.findOneByOrFail(Post, { id });
    assert.equal((await db.manager.findOneByOrFail(Post, { publicId: shown })).source, "${ID}");
    await db.destroy();`,
  kysely: `
    import { Kysely, PostgresDialect } from "kysely";
    const db = new Kysely<{ posts: Posts }>({ dialect: new PostgresDialect({ pool: new pg.Pool() }) });
    const text = "${ID}";
    ${kysely.replace(/^db\.(select.*);$/m, "const byId = db.$1;").replace(/^db\./m, "const byText = db.")}
    await db.insertInto("posts").values({ id: text }).execute();
    assert.match((await byId.executeTakeFirstOrThrow()).id, /^post_/);
    assert.deepEqual(await byText.execute(), []);
    await db.destroy();`,
  feed: `
    const stop = new AbortController(), { signal } = stop, lastId = "${ID}";
    const handle = (row: unknown) => stop.abort(row);
    ${feed}
    assert.equal(signal.reason.n, 2);
    await pool.end();`,
};

mkdirSync("readme");
writeFileSync("readme/tsconfig.json", '{ "extends": "../tsconfig.json" }');
for (const [name, program] of Object.entries(programs)) {
  const imports = 'import assert from "node:assert/strict"; import pg from "pg";';
  writeFileSync(`readme/${name}.mts`, imports + program);
}

test("the examples compile", () => {
  assert.equal(examples.length, Object.keys(programs).length);
  execFileSync("tsc", ["-p", "readme"], { stdio: "inherit" });
});

for (const name of Object.keys(programs)) {
  test(`the example for ${name} runs`, () => {
    const PGDATABASE = newDatabase();
    if (name === "feed") {
      psql(PGDATABASE, `CREATE TABLE posts (id, n) AS VALUES ('${ID}', 1), (ulid_generate(), 2)`);
    }
    const env = { ...process.env, PGDATABASE };
    execFileSync("node", [`readme/${name}.mjs`], { env, timeout: 60_000 });
  });
}
