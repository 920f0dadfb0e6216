// ksid with Prisma 7, after "prisma generate". The key is a uuid, which the server can spell as a ULID.
import assert from "node:assert/strict";
import { PrismaPg } from "@prisma/adapter-pg";
import { PrismaClient } from "./generated/client.ts";

const prisma = new PrismaClient({ adapter: new PrismaPg({}) });

// Insert with the default, and read the ID back.
const account = await prisma.account.create({ data: { name: "hello" } });
const { id } = account;
assert.deepEqual(await prisma.account.findUnique({ where: { id } }), account);

// Show it as a ULID, and find it by that. Text from a URL may be no ID at all.
const [{ ulid, createdAt }] = await prisma.$queryRaw`
  SELECT ulid_encode(id) AS ulid, uuidv7_timestamp(id) AS "createdAt"
  FROM accounts WHERE id = ${id}::uuid`;
assert.match(ulid, /^[0-9A-Z]{26}$/);
const fromUrl = (text) =>
  prisma.$queryRaw`SELECT * FROM accounts WHERE id = ulid_or_null(${text})::uuid`;
assert.deepEqual(await fromUrl(ulid), [account]);
assert.deepEqual(await fromUrl("junk"), []);

// A "where" cannot call a function, so a time range is a range of IDs.
const hourBefore = new Date(createdAt - 3600_000);
const [lastHour] = await prisma.$queryRaw`
  SELECT uuidv7_min(${hourBefore.toISOString()}::timestamptz) AS gte,
         uuidv7_max(${createdAt.toISOString()}::timestamptz) AS lte`;
assert.deepEqual(await prisma.account.findMany({ where: { id: lastHour } }), [account]);

await prisma.$disconnect();
