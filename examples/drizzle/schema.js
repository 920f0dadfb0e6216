import { sql } from "drizzle-orm";
import { bigint, customType, pgTable, text } from "drizzle-orm/pg-core";

// Values are strings in both directions, so the type needs only its name.
const ulid = customType({ dataType: () => "ulid" });

export const events = pgTable("events", {
  id: ulid("id")
    .primaryKey()
    .default(sql`ulid_generate()`),
  body: text("body").notNull(),
});

export const messages = pgTable("messages", {
  // Not mode "number", which would round a Snowflake ID.
  id: bigint("id", { mode: "bigint" })
    .primaryKey()
    .default(sql`snowflake_generate(node => 1)`),
  body: text("body").notNull(),
});

// The time in a ulid column, to select or to compare.
export const ulidTimestamp = (column) =>
  sql`ulid_timestamp(${column})`.mapWith((value) => new Date(value));
