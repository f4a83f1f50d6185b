// Dates, numbers and names as people read them.

const [LOCAL_DAY, UTC_DAY] = [undefined, "UTC"].map(
  (timeZone) => new Intl.DateTimeFormat("en-GB", { day: "numeric", month: "short", year: "numeric", timeZone }),
);
// A date without a time is stored as midnight in UTC, and is the same date everywhere.
const DATE_ONLY = /^\d{4}-\d\d-\d\d(T00:00:00Z)?$/;
const TIME_WITHOUT_ZONE = /^(\d{4}-\d\d-\d\d)[ T](\d\d?:\d\d(?::[\d.]+)?)$/;

export const day = (time) => (time ? (DATE_ONLY.test(time) ? UTC_DAY : LOCAL_DAY).format(new Date(time)) : "");
export const percent = (share) => `${Math.round(share * 100)}%`;
export const number = (value) => value.toLocaleString("en");
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const firstLine = (text) => text.trim().split("\n")[0].trim();
const STORED_TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d[\d:.]*Z$/;
export const isTime = (text) => STORED_TIME.test(text);

/** Any field's value as text: a line for each item of a list, and for each key of a mapping. */
export function readable(value) {
  if (Array.isArray(value)) return value.map(readable).join("\n");
  if (value?.constructor !== Object) return isTime(value) ? localTime(value) : String(value ?? "");
  const { step, action, ...rest } = value;
  const indent = action ? "   " : "";
  const stated = Object.entries(rest).filter(([, one]) => one !== "");
  const details = stated.map(([name, one]) => `${indent}${labelOf(name)}: ${readable(one)}`);
  return [action && `• ${action}`, ...details].filter(Boolean).join("\n");
}

/** "learning.rootCause" is "Root cause". */
export function labelOf(field) {
  const name = field
    .split(".")
    .at(-1)
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase();
  return name.charAt(0).toUpperCase() + name.slice(1);
}

/** A stored time on the reader's own clock, as "2026-03-02 09:15". */
export function localTime(time) {
  if (DATE_ONLY.test(time)) return time.slice(0, 10);
  const moment = new Date(time);
  return new Date(moment - moment.getTimezoneOffset() * 60_000).toISOString().slice(0, 16).replace("T", " ");
}

/** A typed time with the reader's offset on that day. Anything else is left for the server to read or refuse. */
export function withZone(text) {
  const [, date, time] = TIME_WITHOUT_ZONE.exec(text) ?? [];
  const local = `${date}T${time?.replace(/^\d:/, "0$&")}`;
  const behind = new Date(local).getTimezoneOffset();
  if (!date || Number.isNaN(behind)) return text;
  return `${local}${behind > 0 ? "-" : "+"}${new Date(Math.abs(behind) * 60_000).toISOString().slice(11, 16)}`;
}

/** The server's messages also serve the terminal. A later sentence or clause that names a command is of no use here. */
export const withoutCommands = (message) =>
  message.replace(/[.;] [^.;\n`]*`orgmem [^`]*`(?:[^.;\n`]|`[^`]*`)*(?:\.|$)/gm, ".");
