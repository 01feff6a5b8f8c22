// Numbers and lists as text. The reader's locale is not used, so all readers see the same page.

const NUMBER_FORMAT = new Intl.NumberFormat("en-US", { maximumFractionDigits: 1 });
const PRICE_FORMAT = new Intl.NumberFormat("en-US", {
  minimumFractionDigits: 2,
  maximumFractionDigits: 4,
});
const BYTE_UNITS = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];

/** Orders "c2" before "c10". */
export const compareNames = new Intl.Collator("en-US", { numeric: true }).compare;

/** @param {number} value */
export function number(value) {
  return NUMBER_FORMAT.format(value);
}

/**
 * "1 replica" or "2 replicas".
 * @param {number} value
 * @param {string} one
 */
export function count(value, one, many = `${one}s`) {
  return `${number(value)} ${value === 1 ? one : many}`;
}

/**
 * Only what is full reads 100%, and only what is empty 0%.
 * @param {number} share
 */
export function percent(share) {
  if (share > 0 && share < 0.005) return "<1%";
  return `${share < 1 ? Math.min(99, Math.round(share * 100)) : Math.round(share * 100)}%`;
}

/**
 * Tenths matter only in what is small.
 * @param {number} value
 */
function rounded(value) {
  return value < 100 ? Math.round(value * 10) / 10 : Math.round(value);
}

/**
 * @param {string} resource
 * @param {number} value In millicores for cpu, and otherwise in whole units.
 */
export function amount(resource, value) {
  if (resource === "cpu") return count(rounded(value / 1000), "core");
  if (!/^(memory|ephemeral-storage|hugepages-.*)$/.test(resource)) return number(value);
  const power = Math.min(Math.floor(Math.log2(Math.max(value, 1)) / 10), BYTE_UNITS.length - 1);
  return `${number(rounded(value / 1024 ** power))} ${BYTE_UNITS[power]}`;
}

/**
 * "1.20", with up to four decimals.
 * @param {number} micros
 */
export function price(micros) {
  return PRICE_FORMAT.format(micros / 1e6);
}

/** @param {number} micros */
export function hourly(micros) {
  return `${price(micros)} an hour`;
}

/**
 * "a, b and c".
 * @param {string[]} parts
 */
export function listed(parts) {
  return parts.length > 1 ? `${parts.slice(0, -1).join(", ")} and ${parts.at(-1)}` : parts.join();
}

/**
 * Spells out the characters that are invisible or would reorder the text around them.
 * @param {string} raw
 */
export function printable(raw) {
  return raw.replace(/[\p{Cc}\p{Cf}]/gu, (each) => `\\u{${each.codePointAt(0)?.toString(16)}}`);
}
