// The only way to the server.

import { withoutCommands } from "./format.js";
import { followEmbedding, showNotices } from "./notices.js";
import { askForToken, giveUpToken, keepToken, token } from "./token.js";
import { toast } from "./widgets.js";

/** What GET /me said: the project's name, and what this token may do. */
export const me = {};

export class ApiError extends Error {
  constructor(message, status = 0, problems = []) {
    super(withoutCommands(message));
    this.status = status;
    this.problems = problems.map((problem) => ({ ...problem, message: withoutCommands(problem.message) }));
  }
}

/** Gives `{data, version}`. A refused token is asked for and the call repeated, so a restart costs no draft. */
export async function request(method, path, { query = {}, body, version, key, signal } = {}) {
  const search = new URLSearchParams(query).toString();
  if (!token()) await askForToken(false);
  for (;;) {
    const sent = token();
    const headers = { Authorization: `Bearer ${sent}` };
    if (body !== undefined) headers["Content-Type"] = "application/json";
    if (version) headers["If-Match"] = version;
    if (key) headers["Idempotency-Key"] = key;
    const options = { method, headers, body: JSON.stringify(body), signal, cache: "no-store" };
    const response = await fetch(`api${path}${search && `?${search}`}`, options).catch((error) => {
      throw signal?.aborted ? error : new ApiError("The server does not answer. It may have been stopped.");
    });
    tell(JSON.parse(response.headers.get("Orgmem-Notices") ?? "[]").map(withoutCommands), method);
    if (response.status !== 401) {
      keepToken(sent);
      return answerOf(response);
    }
    if (!giveUpToken(sent)) await askForToken(true);
  }
}

export const get = async (path, query, signal) => (await request("GET", path, { query, signal })).data;
export const post = async (path, body) => (await request("POST", path, { body })).data;
export const recordPath = (id, part = "") => `/memories/${encodeURIComponent(id)}${part}`;

function tell(notices, method) {
  if (method !== "GET") notices.slice(-3).forEach((notice) => toast(notice, "lasting"));
  else if (notices.length) {
    showNotices(notices);
    followEmbedding(() => get("/embedding"));
  }
}

async function answerOf(response) {
  if (response.ok) {
    return { data: response.status === 204 ? null : await response.json(), version: response.headers.get("ETag") };
  }
  const { error, problems } = await response.json().catch(() => ({}));
  throw new ApiError(error ?? `The server answered ${response.status}.`, response.status, problems);
}
