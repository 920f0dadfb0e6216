import { DataSource, EntitySchema } from "typeorm";

// With decorators, these are the options of @PrimaryColumn().
const ulidKey = { type: "ulid", primary: true, default: () => "ulid_generate()" };

export const Event = new EntitySchema({
  name: "Event",
  tableName: "events",
  columns: {
    id: ulidKey,
    body: { type: "text" },
    createdAt: {
      type: "timestamptz",
      virtualProperty: true,
      query: (alias) => `ulid_timestamp(${alias}.id)`,
    },
  },
});

export const Comment = new EntitySchema({
  name: "Comment",
  tableName: "comments",
  columns: { id: ulidKey },
  relations: { event: { type: "many-to-one", target: "Event", nullable: false } },
});

export const dataSource = new DataSource({ type: "postgres", entities: [Event, Comment] });

// TypeORM refuses a type that is not on this list. Do not call the column "text" or "uuid"
// instead: the next generated migration would drop it, and add an empty one.
dataSource.driver.supportedDataTypes.push("ulid", "ksuid", "flake");
