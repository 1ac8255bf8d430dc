// JSON in which a whole number that a double can't hold, such as a 64-bit id, is a bigint.

const LONG = /(?<=[:,[])-?\d{16,}(?=[,\]}])/;
/** Marks a bigint while it is a string. No document can know it. */
const MARK = `bigint${Math.random().toString(36).slice(2)}:`;

/** Reads JSON that has no spaces between its tokens, as the core writes it. */
export function parse(text: string): unknown {
  if (!LONG.test(text)) return JSON.parse(text);
  let isQuoted = false;
  const marked = text.replace(new RegExp(`\\\\.|"|${LONG.source}`, "g"), (token) => {
    if (token === '"') isQuoted = !isQuoted;
    const isLong = !isQuoted && token !== '"' && !Number.isSafeInteger(Number(token));
    return isLong ? `"${MARK}${token}"` : token;
  });
  const revive = (_: string, value: unknown): unknown =>
    typeof value === "string" && value.startsWith(MARK) ? BigInt(value.slice(MARK.length)) : value;
  return JSON.parse(marked, revive);
}

export function stringify(message: object): string {
  const text = JSON.stringify(message, (key, value: unknown) => {
    if (typeof value === "number" && !Number.isFinite(value)) throw new TypeError(`\`${key}\` is ${value}, which JSON can't hold`);
    return typeof value === "bigint" ? `${MARK}${value}` : value;
  });
  return text.replace(new RegExp(`"${MARK}(-?\\d+)"`, "g"), "$1");
}
