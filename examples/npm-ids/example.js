// IDs made by the npm packages ulid, ksuid, uuid and typeid-js mean the same to ksid,
// and ksid's mean the same to them.
import assert from "node:assert/strict";
import KSUID from "ksuid";
import pg from "pg";
import { TypeID, typeid } from "typeid-js";
import { decodeTime, ulid, ulidToUUID } from "ulid";
import * as uuid from "uuid";

const client = new pg.Client();
await client.connect();

async function row(text, ...values) {
  const { rows } = await client.query({ text, values, rowMode: "array" });
  return rows[0];
}

// The uuid package has no function for this; the time is the first 48 bits.
const timeOfV7 = (id) => new Date(Buffer.from(uuid.parse(id)).readUIntBE(0, 6));

async function checkUlid(time) {
  const theirs = ulid(time.getTime());
  assert.deepEqual(await row("SELECT $1::ulid, ulid_timestamp($1)", theirs), [theirs, time]);

  const [ours, asUuid] = await row("SELECT id, id::uuid FROM ulid_generate_at($1) AS id", time);
  assert.equal(decodeTime(ours), time.getTime());
  assert.equal(ulidToUUID(ours).toLowerCase(), asUuid);
}

async function checkKsuid(time) {
  const second = new Date(time - time.getUTCMilliseconds());

  const theirs = KSUID.randomSync(time);
  const read = await row("SELECT $1::ksuid, p.* FROM ksuid_parts($1) AS p", theirs.string);
  assert.deepEqual(read, [theirs.string, second, theirs.payload]);

  const [ours, bytes] = await row("SELECT id, id::bytea FROM ksuid_generate_at($1) AS id", time);
  assert.deepEqual(KSUID.parse(ours).date, second);
  assert.deepEqual(KSUID.parse(ours).raw, bytes);
}

async function checkUuidV7(time) {
  const theirs = uuid.v7({ msecs: time.getTime() });
  assert.deepEqual(await row("SELECT uuidv7_timestamp($1)", theirs), [time]);

  const [ours] = await row("SELECT uuidv7_generate_at($1)", time);
  assert.equal(uuid.version(ours), 7);
  assert.deepEqual(timeOfV7(ours), time);
}

async function checkUuidV6(time) {
  const theirs = uuid.v6({ msecs: time.getTime() });
  assert.deepEqual(await row("SELECT uuidv6_timestamp($1)", theirs), [time]);

  const [ours, asV1] = await row(
    "SELECT id, uuidv6_to_v1(id) FROM uuidv6_generate_at($1) AS id",
    time,
  );
  assert.equal(uuid.version(ours), 6);
  assert.equal(uuid.v6ToV1(ours), asV1);
}

async function checkTypeId() {
  const read = "SELECT typeid_prefix($1), id, uuidv7_timestamp(id) FROM typeid_to_uuid($1) AS id";
  const [ours] = await row("SELECT typeid_generate('user')");

  for (const text of [typeid("user").toString(), ours]) {
    const asUuid = TypeID.fromString(text, "user").toUUID();
    assert.deepEqual(await row(read, text), ["user", asUuid, timeOfV7(asUuid)]);
  }
}

// From 2015 to 2100, a different millisecond each time.
for (let ms = Date.UTC(2015, 0); ms < Date.UTC(2100, 0); ms += 26_823_456_789) {
  for (const check of [checkUlid, checkKsuid, checkUuidV7, checkUuidV6, checkTypeId]) {
    await check(new Date(ms));
  }
}

await client.end();
