// Every form works without this. It sends some as they change, and redraws the parts of the page that follow them.
"use strict";

const POLL_MILLISECONDS = 300;
const trouble = document.getElementById("trouble");

function say(text) {
  trouble.textContent = text;
  trouble.hidden = !text;
}

async function fetched(address, options) {
  try {
    const response = await fetch(address, options);
    return { address: response.url, page: new DOMParser().parseFromString(await response.text(), "text/html") };
  } catch {
    say("ruleproof does not answer. If it was ended in the terminal, start it again there.");
    return null;
  }
}

function redraw(page) {
  const parts = [...document.querySelectorAll("[data-follows]")].map((part) => [part, page.getElementById(part.id)]);
  if (parts.some(([, fresh]) => !fresh)) {
    return say(page.querySelector(".fault:not([hidden])")?.textContent ?? "This page is out of date. Reload it.");
  }
  const focused = document.activeElement.id;
  for (const [part, fresh] of parts) {
    if (!part.isEqualNode(fresh)) part.replaceWith(fresh);
  }
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  say("");
}

// One request at a time, so that the last answer is to the last change.
function follow(form) {
  let isBusy = false;
  let isBehind = false;
  const fields = () => new URLSearchParams(new FormData(form));
  form.addEventListener(form.dataset.live, async () => {
    isBehind = true;
    if (isBusy) return;
    isBusy = true;
    form.setAttribute("aria-busy", "true");
    while (isBehind) {
      isBehind = false;
      const reply = await fetched(form.action, { method: "POST", body: fields() });
      if (reply && (!isBehind || form.dataset.live === "input")) redraw(reply.page);
    }
    isBusy = false;
    form.removeAttribute("aria-busy");
  });
  form.addEventListener("submit", () => (isBehind = false));
  addEventListener("pagehide", () => isBehind && navigator.sendBeacon(form.action, fields()));
}

async function poll() {
  const reply = await fetched(location.href);
  if (!reply) return;
  if (reply.address !== location.href) return location.replace(reply.address);
  redraw(reply.page);
  setTimeout(poll, POLL_MILLISECONDS);
}

function checkSize(input) {
  const most = Number(input.dataset.mostBytes);
  if ([...input.files].reduce((bytes, file) => bytes + file.size, 0) > most) {
    input.value = "";
    return say(`That is larger than the limit of ${most / 2 ** 20} MB. Name a larger table on the command line.`);
  }
  say("");
  if ("sendsItself" in input.form.dataset && input.files.length) {
    input.form.setAttribute("aria-busy", "true");
    input.form.submit();
  }
}

function insert(word) {
  const editor = document.getElementById("text");
  const gap = /[^\s({]$/.test(editor.value.slice(0, editor.selectionStart)) ? " " : "";
  editor.setRangeText(`${gap}${word} `, editor.selectionStart, editor.selectionEnd, "end");
  editor.focus();
  editor.dispatchEvent(new Event("input", { bubbles: true }));
}

document.querySelectorAll("form[data-live]").forEach(follow);
for (const input of document.querySelectorAll("[data-most-bytes]")) {
  input.addEventListener("change", () => checkSize(input));
}
for (const button of document.querySelectorAll("[data-inserts]")) {
  button.addEventListener("click", () => insert(button.textContent));
}
for (const editor of document.querySelectorAll("textarea")) {
  editor.selectionStart = editor.value.length;
}
if (document.querySelector("[data-polls]")) setTimeout(poll, POLL_MILLISECONDS);
