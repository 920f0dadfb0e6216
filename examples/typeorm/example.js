// ksid with TypeORM, through node-postgres. The column type is in schema.js.
import assert from "node:assert/strict";
import { Any, Between, DataSource, EntitySchema, In, Raw } from "typeorm";
import { Comment, dataSource, Event } from "./schema.js";

// The statements that migration:generate would write, and that synchronize runs.
async function schemaDiff(source) {
  const { upQueries } = await source.driver.createSchemaBuilder().log();
  return upQueries.map(({ query }) => query);
}

await dataSource.initialize();

// A table made from the entity gets the type, the default and the foreign key.
// The table that was there already is left alone, and afterwards nothing differs.
for (const statement of await schemaDiff(dataSource)) {
  assert.match(statement, /^(CREATE|ALTER) TABLE "comments"/);
}
await dataSource.synchronize();
assert.deepEqual(await schemaDiff(dataSource), []);

const runner = dataSource.createQueryRunner();
await runner.startTransaction();
const events = runner.manager.getRepository(Event);
const comments = runner.manager.getRepository(Comment);

// Insert with the default, and read the ID back.
const { id } = await events.save({ body: "hello" });
const event = await events.findOneByOrFail({ id });
const [{ uuid }] = await runner.query("SELECT $1::ulid::uuid AS uuid", [id]);

// Look it up by either spelling, alone or in an array.
for (const key of [id, uuid]) {
  for (const condition of [key, In([key]), Any([key])]) {
    assert.deepEqual(await events.findBy({ id: condition }), [event]);
  }
}

// Text from a URL may be no ID at all.
const fromUrl = (text) => Raw((column) => `${column} = ulid_or_null(:text)`, { text });
assert.deepEqual(await events.findOneBy({ id: fromUrl(id) }), event);
assert.equal(await events.findOneBy({ id: fromUrl("junk") }), null);

// A time range reads the primary key.
const lastHour = Between(new Date(event.createdAt - 3600_000), event.createdAt);
assert.deepEqual(await events.findBy({ createdAt: lastHour }), [event]);

const comment = await comments.save({ event });
assert.ok(comment.id > id);
const [found] = await comments.find({ where: { id: comment.id }, loadRelationIds: true });
assert.deepEqual(found, { id: comment.id, event: id });

await runner.rollbackTransaction();
await runner.dropTable("comments");
await runner.release();
await dataSource.destroy();

// This is what becomes of a ulid column that an entity calls something else.
for (const type of ["text", "uuid"]) {
  const columns = { id: { type, primary: true }, body: { type: "text" } };
  const entities = [new EntitySchema({ name: "events", columns })];
  const mistaken = await new DataSource({ type: "postgres", entities }).initialize();
  assert.ok((await schemaDiff(mistaken)).includes('ALTER TABLE "events" DROP COLUMN "id"'));
  await mistaken.destroy();
}
