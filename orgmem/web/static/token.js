// The access token: from the printed link or typed, and kept in this browser so that new tabs work.

import { h } from "./dom.js";
import { field, modal } from "./widgets.js";

const KEY = "orgmem.token";
const SENDABLE = /^[\x20-\x7e]+$/;
let asking = null;

/** A token that was just given is tried first. It replaces the one that is kept only once the server accepts it. */
export const token = () => sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY);

export function keepToken(accepted) {
  if (accepted !== sessionStorage.getItem(KEY)) return;
  localStorage.setItem(KEY, accepted);
  sessionStorage.removeItem(KEY);
}

/** Give up a token that the server refused. True if there is another to try. */
export function giveUpToken(refused) {
  if (refused === sessionStorage.getItem(KEY)) sessionStorage.removeItem(KEY);
  return Boolean(token()) && token() !== refused;
}

/** Take the token out of the address, and so out of bookmarks and shared screens. True if there was one. */
export function takeTokenFromAddress() {
  const given = tokenIn(location.hash);
  if (given === null) return false;
  if (SENDABLE.test(given)) sessionStorage.setItem(KEY, given);
  history.replaceState(null, "", location.pathname);
  return true;
}

export function forgetToken() {
  localStorage.removeItem(KEY);
  location.reload();
}

/** Calls that are refused together share one question. */
export function askForToken(refused) {
  asking ??= ask(refused).finally(() => (asking = null));
  return asking;
}

function tokenIn(link) {
  const found = /#token=(.*)$/.exec(link);
  return found && new URLSearchParams(`token=${found[1].replaceAll("+", "%2B")}`).get("token");
}

async function ask(refused) {
  const input = h("input", { type: "password", required: true, autocomplete: "off", autofocus: true });
  let given = "";
  while (!SENDABLE.test(given)) {
    await modal(
      "Enter your token",
      h("p", "Open the link that ", h("code", "orgmem serve"), " printed, or paste the link or its token here."),
      (refused || given) && h("p.notice.bad", { role: "alert" }, "That token was not accepted."),
      field("Token", input),
      h("div.actions", h("button.primary", "Continue")),
    );
    given = tokenIn(input.value.trim()) ?? input.value.trim();
  }
  sessionStorage.setItem(KEY, given);
}
