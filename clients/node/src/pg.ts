/** ulid for node-postgres. */

import { setTimeout } from "node:timers/promises";
import type { ClientBase, Pool, QueryResultRow } from "pg";
import { parse } from "./index.js";
import { parseArray, quoteName, quoteTable } from "./text.js";

const SERIALIZATION_FAILURE = "40001";

/**
 * Read ulid[] as an array. Suits a pool's `onConnect`. Without the extension it does nothing,
 * so that the migration which creates it can connect.
 */
export async function register(client: ClientBase): Promise<void> {
  const { rows } = await client.query("SELECT to_regtype('ulid[]')::oid AS oid");
  if (rows[0].oid !== null) client.setTypeParser(rows[0].oid, parseArray);
}

export interface FollowOptions {
  /** The last ID that was handled. By default the feed starts at the first row. */
  after?: string | null;
  /** A ulid or uuid column; by default "id". */
  column?: string;
  /** How many rows to fetch at once; by default 1000. */
  batch?: number;
  /** How many milliseconds to wait for more rows; by default 1000. */
  interval?: number;
  /** Ends the feed, with no error. */
  signal?: AbortSignal;
}

/** Yield each row of the table once, in order, and wait for more. */
export async function* follow<Row extends QueryResultRow = QueryResultRow>(
  source: Pool | ClientBase,
  table: string,
  { after, column = "id", batch = 1000, interval = 1000, signal }: FollowOptions = {},
): AsyncGenerator<Row, void> {
  if (!(batch >= 1)) throw new RangeError("batch must be at least 1");
  const key = quoteName(column);
  const poll = `SELECT * FROM ${quoteTable(table)}
    WHERE ${key} > $1::ulid AND ${key} < ulid_horizon() ORDER BY ${key} LIMIT $2`;
  let last = parse(after ?? "0".repeat(26));

  while (!signal?.aborted) {
    if ("getTransactionStatus" in source && source.getTransactionStatus() === "T") {
      throw new Error("follow() needs a connection that is not in a transaction");
    }
    let rows: Row[] = [];
    try {
      ({ rows } = await source.query<Row>(poll, [last, batch]));
    } catch (error) {
      // The poll could have passed over rows; the next one will not.
      if ((error as { code?: string }).code !== SERIALIZATION_FAILURE) throw error;
    }
    for (const row of rows) {
      if (signal?.aborted) return;
      last = parse(row[column]);
      yield row;
    }

    // Only the signal can reject the wait, and then the loop ends.
    if (rows.length < batch) await setTimeout(interval, null, { signal }).catch(() => {});
  }
}
