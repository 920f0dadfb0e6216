/** ulid for Kysely. For arrays, give its pool register() from ksid/pg. */

import type { CreateTableBuilder, Generated, GeneratedAlways, RawBuilder } from "kysely";
import { sql } from "kysely";

/** The types of the columns that addUlidKey() and addCreatedAt() make. */
export type UlidKey = Generated<string>;
export type CreatedAt = GeneratedAlways<Date>;

/** The data type, for addColumn() and setDataType(). */
export const ulid: RawBuilder<unknown> = sql`ulid`;

/** For $call(): adds a primary key that the server makes. */
export function addUlidKey<T extends string, C extends string, N extends string = "id">(
  table: CreateTableBuilder<T, C>,
  name = "id" as N,
): CreateTableBuilder<T, C | N> {
  return table.addColumn(name, ulid, (key) => key.primaryKey().defaultTo(sql`ulid_generate()`));
}

/** For $call(): adds created_at, with the time in the column `key`, whose index serves it too. */
export function addCreatedAt<T extends string, C extends string>(
  table: CreateTableBuilder<T, C>,
  key = "id",
): CreateTableBuilder<T, C | "created_at"> {
  const time = sql`ulid_timestamp(${sql.ref(key)})`;
  return table.addColumn("created_at", "timestamptz", (at) => at.generatedAlwaysAs(time).stored());
}

/** The public ID for the column `key`, to select or to compare. */
export function publicId(prefix: string, key = "id"): RawBuilder<string> {
  return sql<string>`ksid_public_id(${prefix}, ${sql.ref(key)})`;
}
