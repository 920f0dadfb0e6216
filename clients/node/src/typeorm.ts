/** ulid for TypeORM. The options suit both decorators and an EntitySchema. */

import type { ColumnType, DataSource, EntityMetadata, QueryRunner, Table } from "typeorm";
import { parse, parseOrNull } from "./index.js";
import { parseArray, quoteName, quoteTable } from "./text.js";

/** The type of a column. */
export const ulid = "ulid" as ColumnType;

/** For @PrimaryColumn(): a key that the server makes. */
export function ulidKey() {
  return { type: ulid, primary: true, default: () => "ulid_generate()" } as const;
}

/** For @Column(): the time in the column `key`, whose index serves it too. */
export function createdAt(key = "id") {
  const asExpression = `ulid_timestamp(${quoteName(key)})`;
  const readOnly = { insert: false, update: false };
  return { type: "timestamptz", generatedType: "STORED", asExpression, ...readOnly } as const;
}

/** For @VirtualColumn(): the public ID for the column `key`, to read or to find by. */
export function publicId(prefix: string, key = "id") {
  if (!/^[a-z_]*$/.test(prefix)) throw new RangeError(`invalid prefix ${JSON.stringify(prefix)}`);
  const query = (alias: string) => `ksid_public_id('${prefix}', ${alias}.${quoteName(key)})`;
  return { type: "text", virtualProperty: true, query } as const;
}

/** Teach a DataSource the type, before it is initialized. Returns the same one. */
export function withKsid(dataSource: DataSource): DataSource {
  const { driver } = dataSource;
  const afterConnect = driver.afterConnect.bind(driver);
  const createQueryRunner = driver.createQueryRunner.bind(driver);

  driver.supportedDataTypes.push(ulid);
  driver.createQueryRunner = (mode) => recognizeCreatedAt(convertInPlace(createQueryRunner(mode)));
  driver.afterConnect = () => {
    const columns = dataSource.entityMetadatas.flatMap((entity) => entity.columns);
    columns.filter((column) => column.type === ulid).forEach(normalizeValues);
    return afterConnect();
  };
  return dataSource;
}

function toDatabase(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(toDatabase);
  return typeof value === "string" || typeof value === "number" ? parse(value) : value;
}

/** The IDs in an object such as { post: { id } }, in their one spelling. */
function normalized<T>(value: T): T {
  if (value?.constructor !== Object) return (parseOrNull(value) ?? value) as T;
  return Object.fromEntries(Object.entries(value).map(([k, v]) => [k, normalized(v)])) as T;
}

function normalizeValues(column: EntityMetadata["columns"][number]): void {
  column.transformer ??= {
    to: toDatabase,
    from: (value) => (column.isArray && typeof value === "string" ? parseArray(value) : value),
  };

  // save() compares keys as strings, without the transformer, to choose UPDATE or INSERT.
  const getEntityValueMap = column.getEntityValueMap.bind(column);
  column.getEntityValueMap = (...args) => normalized(getEntityValueMap(...args));
}

/**
 * TypeORM files a generated column's expression under the name of the database that the migration
 * was generated on. In any other it finds none, and would drop the column and add it again.
 */
function recognizeCreatedAt(runner: QueryRunner): QueryRunner {
  const loader = runner as unknown as { loadTables(names?: string[]): Promise<Table[]> };
  const loadTables = loader.loadTables.bind(runner);

  loader.loadTables = async (names) => {
    const tables = await loadTables(names);
    for (const table of tables) {
      for (const column of table.columns.filter((column) => column.asExpression === "")) {
        const [key] = await runner.query(
          `SELECT k.attname FROM pg_attrdef
            JOIN pg_attribute c ON c.attrelid = adrelid AND c.attnum = adnum
            JOIN pg_attribute k ON k.attrelid = adrelid
            WHERE adrelid = $1::regclass AND c.attname = $2
              AND pg_get_expr(adbin, adrelid) = format('ulid_timestamp(%I)', k.attname)`,
          [quoteTable(table.name), column.name],
        );
        if (key) column.asExpression = createdAt(key.attname).asExpression;
      }
    }
    return tables;
  };
  return runner;
}

/** TypeORM changes a column's type by dropping it, with its data, and adding an empty one. */
function convertInPlace(runner: QueryRunner): QueryRunner {
  const changeColumn = runner.changeColumn.bind(runner);

  runner.changeColumn = async (tableOrName, columnOrName, to) => {
    const table =
      typeof tableOrName === "string" ? await runner.getTable(tableOrName) : tableOrName;
    const from =
      typeof columnOrName === "string" ? table?.findColumnByName(columnOrName) : columnOrName;
    if (!table || !from || (from.type === ulid) === (to.type === ulid)) {
      return changeColumn(tableOrName, columnOrName, to);
    }

    const name = quoteName(from.name);
    const alterTo = (column: typeof to) => {
      const type = runner.dataSource.driver.createFullType(column);
      const value = column.default ?? (column.isGenerated ? "gen_random_uuid()" : "NULL");
      const changes = [
        "DROP DEFAULT",
        `TYPE ${type} USING ${name}::${type}`,
        `SET DEFAULT ${value}`,
      ];
      const list = changes.map((change) => `ALTER ${name} ${change}`).join(", ");
      return [{ query: `ALTER TABLE ${quoteTable(table.name)} ${list}` }];
    };

    // Unlike query(), this protected method records both directions for migration:generate.
    const recorder = runner as unknown as { executeQueries(up: object, down: object): unknown };
    await recorder.executeQueries(alterTo(to), alterTo(from));

    const { type, length, isArray, default: value, isGenerated, generationStrategy } = to;
    Object.assign(from, { type, length, isArray, default: value, isGenerated, generationStrategy });
    return changeColumn(table, from, to);
  };
  return runner;
}
