// ksid with Prisma. The key in schema.prisma is a uuid, which the server can spell as a ULID.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import process from "node:process";
import { fileURLToPath } from "node:url";
import { PrismaPg } from "@prisma/adapter-pg";
import pg from "pg";

const here = fileURLToPath(new URL(".", import.meta.url));

function cli(...args) {
  const program = createRequire(import.meta.url).resolve("prisma/build/index.js");
  const env = {
    ...process.env,
    CHECKPOINT_DISABLE: "1", // no telemetry
    PRISMA_QUERY_ENGINE_LIBRARY: "/dev/null", // or a mistake in the schema starts a download
    DATABASE_URL: "postgresql://", // required, though the adapter's connection is the one used
  };
  const options = { cwd: here, env, encoding: "utf8", stdio: "pipe" };
  return execFileSync(process.execPath, [program, ...args], options);
}

// This is why the key is no ulid. Prisma's only name for one is Unsupported("ulid").
const scratch = mkdtempSync(`${tmpdir()}/prisma`);
const schema = readFileSync(`${here}/schema.prisma`, "utf8");
writeFileSync(`${scratch}/ulid.prisma`, schema.replace(/String @id.*/, 'Unsupported("ulid") @id'));
assert.throws(() => cli("validate", "--schema", `${scratch}/ulid.prisma`), /unique criteria/);
rmSync(scratch, { recursive: true });

// Make the table with the migration that Prisma writes, and give it some history.
const pool = new pg.Pool();
await pool.query(
  cli("migrate", "diff", "--from-empty", "--to-schema-datamodel", "schema.prisma", "--script"),
);
await pool.query(
  `INSERT INTO accounts
   SELECT uuidv7_generate_at(now() - n * interval '1 hour'), 'old' FROM generate_series(24, 10000) n;
   ANALYZE accounts`,
);

cli("generate");
const { PrismaClient } = await import("./generated/index.js");
const prisma = new PrismaClient({ adapter: new PrismaPg(pool) });

try {
  // Insert with the default, and read the ID back.
  const account = await prisma.account.create({ data: { name: "hello" } });
  const { id } = account;

  // Look it up, alone or in a list.
  assert.deepEqual(await prisma.account.findUnique({ where: { id } }), account);
  const ids = [id, "00000000-0000-0000-0000-000000000000"];
  assert.deepEqual(await prisma.account.findMany({ where: { id: { in: ids } } }), [account]);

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
} finally {
  await prisma.$disconnect();
  await pool.query("DROP TABLE accounts");
  await pool.end();
}
