// The tests reach a server that has ksid through the PG* variables, and make their own databases.
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";

export const ID = "01ARZ3NDEKTSV4RRFFQ69G5FAV";
export const AS_UUID = "01563e3a-b5d3-d676-4c61-efb99302bd5b";
export const TIME = new Date("2016-07-30T23:54:10.259Z");
export const SPELLINGS = [ID, ID.toLowerCase(), AS_UUID];
export const PUBLIC_ID = "user_7ecz1ed7jzbhm4xw5pg0w0yd9b48mdtc";
export const BAD_REQUEST = { name: "InvalidUlidError", statusCode: 400 };

const SECRET = Buffer.from([...Array(32).keys()]).toString("hex");

/** Rows older than ID, and enough of them that reading the whole table is the wrong plan. */
export const HISTORY = `INSERT INTO posts (id)
  SELECT ulid_generate_at('2016-01-01'::timestamptz - n * interval '1 h') FROM generate_series(1, 2000) n;
  ANALYZE posts`;

export function psql(database: string, input: string): string[] {
  const options = ["-XAtq", "-v", "ON_ERROR_STOP=1", "-d", database];
  return execFileSync("psql", options, { input, encoding: "utf8" }).split("\n").slice(0, -1);
}

export function newDatabase(): string {
  const name = `t${randomBytes(8).toString("hex")}`;
  psql("postgres", `CREATE DATABASE ${name}`);
  psql(name, `CREATE EXTENSION ksid; SELECT ksid_create_public_id_key('\\x${SECRET}')`);
  return name;
}

export function readsOnlyTheKey(plan: unknown): boolean {
  const text = JSON.stringify(plan);
  return text.includes("Index") && !/Seq Scan|Sort|Filter/.test(text);
}
