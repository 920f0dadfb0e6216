/** PostgreSQL's syntax, for the drivers and ORMs that share it. */

export function quoteName(name: string): string {
  return `"${name.replaceAll('"', '""')}"`;
}

export function quoteTable(name: string): string {
  return name.split(".").map(quoteName).join(".");
}

/** A ulid[] as the server prints it, perhaps after its bounds. Its elements are never quoted. */
export function parseArray(literal: string): unknown[] {
  const elements = literal.replace(/^.*=/, "").replace(/\w{26}/g, '"$&"');
  return JSON.parse(elements.replaceAll("{", "[").replaceAll("}", "]").replaceAll("NULL", "null"));
}
