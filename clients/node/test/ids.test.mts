import assert from "node:assert/strict";
import { test } from "node:test";
import { generateAt, parse, parseOrNull, timestamp, toUuid } from "ksid";
import { AS_UUID, BAD_REQUEST, ID, SPELLINGS, TIME, newDatabase, psql } from "./support.cjs";

test("spellings and junk", () => {
  for (const id of SPELLINGS) {
    assert.deepEqual([parse(id), toUuid(id), timestamp(id)], [ID, AS_UUID, TIME]);
  }
  for (const junk of ["", "junk", 42, null, [ID]]) assert.throws(() => parse(junk), BAD_REQUEST);
});

test("reads what the server reads", () => {
  const texts = [ID, AS_UUID, AS_UUID.replaceAll("-", ""), `{${AS_UUID}}`].flatMap((seed) =>
    [...Array(seed.length + 1).keys()].flatMap((at) =>
      ["", ..."-{} \n\v\xa0_78gILOUzſ\u212a"].flatMap((extra) =>
        [0, 1].map((cut) => seed.slice(0, at) + extra + seed.slice(at + cut)),
      ),
    ),
  );
  const query = `SELECT ulid_or_null(unnest(ARRAY['${texts.join("','")}']))`;
  const parsed = texts.map((text) => parseOrNull(text) ?? "");
  assert.deepEqual(parsed, psql(newDatabase(), query));
});

test("generateAt", () => {
  assert.deepEqual(timestamp(generateAt(TIME)), TIME);
  assert.notEqual(generateAt(TIME), generateAt(TIME));
  for (const time of [-1, 2 ** 48, NaN])
    assert.throws(() => generateAt(new Date(time)), RangeError);
});
