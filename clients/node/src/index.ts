/** ULIDs as the ksid extension reads and writes them. An ID is an upper-case string. */

const DIGITS = "0123456789ABCDEFGHJKMNPQRSTVWXYZ";
const ULID = `[0-7][${DIGITS}]{25}`;
const UUID = "(?:[0-9a-f]{4}-?){7}[0-9a-f]{4}";
const SPACE = "[ \\t-\\r]*";
const SPELLING = new RegExp(`^${SPACE}(?:(${ULID})|(${UUID}|\\{${UUID}\\}))${SPACE}$`, "i");

/** Web frameworks read `status` or `statusCode`, and so answer 400. */
export class InvalidUlidError extends TypeError {
  override readonly name = "InvalidUlidError";
  readonly status = 400;
  readonly statusCode = 400;

  constructor(value: unknown) {
    const shown = typeof value === "string" ? JSON.stringify(value.slice(0, 60)) : typeof value;
    super(`${shown} is not a valid ULID`);
  }
}

function spell(number: bigint): string {
  const digits = [...number.toString(32).padStart(26, "0")];
  return digits.map((digit) => DIGITS[parseInt(digit, 32)]).join("");
}

function toNumber(id: string): bigint {
  return [...parse(id)].reduce((sum, digit) => sum * 32n + BigInt(DIGITS.indexOf(digit)), 0n);
}

/** The ID that a ULID in either case or a UUID spells, or null for anything else. */
export function parseOrNull(value: unknown): string | null {
  const [, ulid, uuid] = (typeof value === "string" && SPELLING.exec(value)) || [];
  if (ulid) return ulid.toUpperCase();
  return uuid ? spell(BigInt(`0x${uuid.replace(/[{}-]/g, "")}`)) : null;
}

/** Like parseOrNull(), but throws InvalidUlidError for what is no ID. */
export function parse(value: unknown): string {
  const id = parseOrNull(value);
  if (id === null) throw new InvalidUlidError(value);
  return id;
}

/** The same 16 bytes, spelled as a UUID. */
export function toUuid(id: string): string {
  const hex = toNumber(id).toString(16).padStart(32, "0");
  return hex.replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}

/** The time in the ID. */
export function timestamp(id: string): Date {
  return new Date(Number(toNumber(id) >> 80n));
}

/** A random ID with that time, for tests and backfills. */
export function generateAt(time: Date): string {
  const ticks = time.getTime();
  if (!(ticks >= 0 && ticks < 2 ** 48)) throw new RangeError(`a ULID cannot hold ${time}`);
  const random = crypto.getRandomValues(new Uint8Array(10));
  return spell(random.reduce((sum, byte) => (sum << 8n) | BigInt(byte), BigInt(ticks)));
}
