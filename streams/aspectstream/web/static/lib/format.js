const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const short = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

export const number = (value) => whole.format(value);
export const compact = (value) => short.format(value);
export const percent = (share) => `${Math.round(share * 100)}%`;
export const plural = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const clock = (time) => new Date(time * 1000).toLocaleTimeString("en-GB");

export function duration(seconds) {
  if (seconds < 0.9995) return `${Math.round(seconds * 1000)} ms`;
  if (seconds < 9.95) return `${compact(Number(seconds.toFixed(1)))} s`;
  return `${number(seconds)} s`;
}

/** The time of day, with the date if it is not today's. */
export function moment(time) {
  const date = new Date(time * 1000);
  if (date.toDateString() === new Date().toDateString()) return clock(time);
  return date.toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
}

const BOUNDS = { at_least: "at least", at_most: "up to" };

/** A quantifier's or a measure's value: 2, up to 850 sqft, 120 × 60 cm, 10 to 12 kg. */
export const quantity = ({ value, unit, kind, bound }) =>
  [BOUNDS[bound], [value].flat().join(kind === "range" ? " to " : " × "), unit].filter(Boolean).join(" ");

/** An aspect's status, unless it is present. The first release's events have only `negated`. */
export const remarkableStatus = ({ status, negated }) =>
  status === "present" ? null : (status ?? (negated ? "absent" : null));
