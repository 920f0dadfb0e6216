/** ulid for Drizzle. */

import { type SQL, type SQLWrapper, sql } from "drizzle-orm";
import { customType, pgSequence, timestamp } from "drizzle-orm/pg-core";
import { parse } from "./index.js";

/** A ulid column. It takes any spelling, and throws InvalidUlidError for what is no ID. */
export const ulid = customType<{ data: string; driverData: string | null }>({
  dataType: () => "ulid",

  // A prepared statement's placeholder passes its null on to this.
  toDriver: (value) => (value === null ? null : parse(value)),

  // Drizzle's parser of arrays takes a null element for the word.
  fromDriver: (value) => (value === "NULL" ? null : value) as string,
});

/** A primary key that the server makes. */
export function ulidKey(name = "") {
  return ulid(name)
    .primaryKey()
    .default(sql`ulid_generate()`);
}

/** A column with the time in the column `key`, whose index serves it too. */
export function createdAt(name = "created_at", key = "id") {
  return timestamp(name, { withTimezone: true })
    .notNull()
    .generatedAlwaysAs(sql`ulid_timestamp(${sql.identifier(key)})`);
}

/** The public ID for that key, to select or to compare. */
export function publicId(prefix: string, key: SQLWrapper): SQL<string> {
  return sql<string>`ksid_public_id(${prefix}, ${key})`;
}

/**
 * Export this from the schema. "drizzle-kit push" tries to drop a sequence that is not declared,
 * even an extension's, while "generate" would create one that is. So only push sees it.
 */
export const ksidMark = globalThis.process?.argv?.includes("push")
  ? pgSequence("ksid_mark", { minValue: 0, startWith: 0 })
  : undefined;
