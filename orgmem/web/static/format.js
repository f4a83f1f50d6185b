// Dates, numbers and names as people read them.

const DAY = new Intl.DateTimeFormat("en-GB", { day: "numeric", month: "short", year: "numeric", timeZone: "UTC" });

export const day = (time) => (time ? DAY.format(new Date(time)) : "");
export const percent = (share) => `${Math.round(share * 100)}%`;
export const number = (value) => value.toLocaleString("en");
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const firstLine = (text) => text.trim().split("\n")[0].trim();
export const plain = (value) => (typeof value === "string" ? value : JSON.stringify(value));

/** "learning.rootCause" is "Root cause". */
export function labelOf(field) {
  const name = field
    .split(".")
    .at(-1)
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase();
  return name.charAt(0).toUpperCase() + name.slice(1);
}
