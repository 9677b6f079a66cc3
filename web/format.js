/* Numbers as people read them: three significant digits and a unit. */

/** From this many seconds, times are given in hours. */
export const LONG_TIME = 7200;

/** @param {number} value */
const threeDigits = (value) => {
  const size = Math.abs(value);
  return value.toFixed(size === 0 || size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2);
};

/** @param {number} value */
export function seconds(value) {
  if (!Number.isFinite(value)) return "–";
  if (Math.abs(value) >= LONG_TIME)
    return `${(value < 36e5 ? threeDigits : count)(value / 3600)} h`;
  const units = ["s", "ms", "µs", "ns"];
  let unit = 0;
  for (; value && Math.abs(value) < 0.9995 && unit + 1 < units.length; unit++) value *= 1000;
  return `${threeDigits(value)} ${units[unit]}`;
}

/** @param {number} value */
export function bytes(value) {
  if (!Number.isFinite(value)) return "–";
  const units = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
  let unit = 0;
  for (; Math.abs(value) >= 1024 && unit + 1 < units.length; unit++) value /= 1024;
  return `${unit || !Number.isInteger(value) ? threeDigits(value) : value} ${units[unit]}`;
}

const grouping = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });

/** @param {number} value */
export const count = (value) => (Number.isFinite(value) ? grouping.format(value) : "–");

/** @param {number} value */
export const percent = (value) => (Number.isFinite(value) ? `${(100 * value).toFixed(1)}%` : "–");

/** @param {number} value */
export function amount(value) {
  const prefixes = ["", " k", " M", " G", " T", " P", " E"];
  let unit = 0;
  for (; Math.abs(value) >= 999.5 && unit + 1 < prefixes.length; unit++) value /= 1000;
  return `${Number(value.toPrecision(3))}${prefixes[unit]}`;
}

/** @param {number} value @param {string} noun */
export const counted = (value, noun) => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;

/** @param {string} file */
export const baseName = (file) => file.slice(file.lastIndexOf("/") + 1);
