// As CommonJS, like most applications that use TypeORM.
import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { after, before, test } from "node:test";
import { timestamp } from "ksid";
import { createdAt, publicId, ulid, ulidKey, withKsid } from "ksid/typeorm";
import * as orm from "typeorm";
import * as t from "./support.cjs";

@orm.Entity("tags")
class Tag {
  @orm.PrimaryColumn(ulidKey()) id!: string;
}

@orm.Entity("posts")
class Post {
  @orm.PrimaryColumn(ulidKey()) id!: string;
  @orm.Column(createdAt()) createdAt!: Date;
  @orm.VirtualColumn(publicId("user")) publicId!: string;
  @orm.Column("int", { nullable: true }) n!: number;
  @orm.Column({ type: ulid, array: true, nullable: true }) links!: string[];
  @orm.ManyToOne(() => Tag) topic!: Tag;
  @orm.ManyToMany(() => Tag, { cascade: true }) @orm.JoinTable() tags!: Tag[];
}

const database = t.newDatabase();
const sent: [string, unknown[]?][] = [];
const db = withKsid(new orm.DataSource({ type: "postgres", database, entities: [Post, Tag] }));
db.logger.logQuery = (query, parameters) => sent.push([query, parameters as unknown[]]);
const posts = db.getRepository(Post);

before(async () => (await db.initialize()).synchronize());
after(() => db.destroy());

test("no drift", async () => {
  assert.deepEqual((await db.driver.createSchemaBuilder().log()).upQueries, []);
});

test("no drift in a database whose migrations were generated on another", async () => {
  const drift = async () => (await db.driver.createSchemaBuilder().log()).upQueries;
  const redefine = (expression: string) =>
    db.query(`ALTER TABLE posts DROP "createdAt",
      ADD "createdAt" timestamptz NOT NULL GENERATED ALWAYS AS (${expression}) STORED`);

  await db.query("UPDATE typeorm_metadata SET database = 'another'");
  await redefine('ulid_timestamp("topicId")');
  const ofAnotherKey = await drift();
  await redefine("ulid_timestamp(id)");
  assert.notDeepEqual(ofAnotherKey, []);
  assert.deepEqual(await drift(), []);
});

test("spellings, the time and public IDs find their row by the key", async () => {
  t.psql(database, t.HISTORY);
  for (const id of t.SPELLINGS) await posts.save({ id, n: -1 });
  const searches: orm.FindManyOptions<Post>[] = [
    ...t.SPELLINGS.map((id) => ({ where: { id } })),
    { where: { id: orm.In(t.SPELLINGS) } },
    { where: { createdAt: orm.MoreThanOrEqual(t.TIME) } },
    { order: { createdAt: "DESC" }, take: 1 },
    { where: { publicId: t.PUBLIC_ID } },
  ];
  for (const search of searches) {
    const found = (await posts.find(search)).map((post) => [post.id, post.publicId]);
    assert.deepEqual(found, [[t.ID, t.PUBLIC_ID]]);
    const [query, parameters] = sent.at(-1)!;
    assert.ok(t.readsOnlyTheKey(await db.query(`EXPLAIN ${query}`, parameters)), query);
  }
  await assert.rejects(posts.findOneBy({ id: "junk" }), t.BAD_REQUEST);
  await assert.rejects(posts.save({ id: "junk" }), t.BAD_REQUEST);
  await assert.rejects(posts.delete("junk"), t.BAD_REQUEST);
});

test("a bulk save is one INSERT", async () => {
  sent.length = 0;
  const saved = await posts.save([...Array(500).keys()].map((n) => posts.create({ n })));
  assert.equal(sent.filter(([query]) => query.startsWith("INSERT")).length, 1);
  const stored = t.psql(database, "SELECT id FROM posts WHERE n >= 0 ORDER BY n");
  assert.deepEqual(
    saved.map((post) => [post.id, post.createdAt]),
    stored.map((id) => [id, timestamp(id)]),
  );
});

test("relations and arrays", async () => {
  const { id, tags } = await posts.save(posts.create({ tags: [new Tag()], links: t.SPELLINGS }));
  const tag = { id: tags[0].id.toLowerCase() };
  await posts.save({ id: id.toLowerCase(), topic: tag, tags: [tag] });
  const [post] = await posts.find({
    where: { topic: tag },
    relations: { topic: true, tags: true },
  });
  assert.deepEqual([post.id, post.topic, post.tags], [id, tags[0], tags]);
  assert.deepEqual(post.links, [t.ID, t.ID, t.ID]);
});

test("the migration that TypeORM writes converts a uuid key, and keeps the rows", () => {
  const database = t.newDatabase();
  const cli = (command: string) => execSync(`typeorm -d source.cjs migration:${command}`);
  const migrate = (name: string, key: string) => {
    writeFileSync(
      "source.cjs",
      `const { DataSource, EntitySchema } = require("typeorm");
      const { ulidKey, withKsid } = require("ksid/typeorm");
      const relations = { parent: { type: "many-to-one", target: "users" } };
      module.exports = withKsid(new DataSource({
        type: "postgres", database: "${database}", uuidExtension: "pgcrypto", migrations: ["steps/*"],
        entities: [new EntitySchema({ name: "users", columns: { id: ${key} }, relations })],
      }));`,
    );
    cli(`generate --outputJs steps/${name}`);
    cli("run");
  };
  migrate("Uuid", '{ type: "uuid", primary: true, generated: "uuid" }');
  t.psql(database, `INSERT INTO users VALUES ('${t.AS_UUID}', '${t.AS_UUID}')`);
  migrate("Ulid", "ulidKey()");
  cli("generate --check steps/Drift");
  assert.deepEqual(t.psql(database, "TABLE users"), [`${t.ID}|${t.ID}`]);
  cli("revert");
  assert.deepEqual(t.psql(database, "TABLE users"), [`${t.AS_UUID}|${t.AS_UUID}`]);
});
