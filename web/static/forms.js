// Sends forms without leaving the page, so that an error or an ended session loses nothing that was typed or chosen.
/* global all, enhance, load, NO_ANSWER */
"use strict";

/** @typedef {HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement} Field */

/**
 * @param {HTMLFormElement} form
 * @param {string} selector
 * @returns {Field[]}
 */
const fieldsOf = (form, selector) => /** @type {Field[]} */ ([...form.querySelectorAll(selector)]);

/** @param {Field} field */
const draftKey = (field) => `draft ${field.form?.getAttribute("action")} ${field.name}`;

/** @param {HTMLFormElement} form */
function unsay(form) {
  form.querySelectorAll(".said").forEach((said) => said.remove());
  fieldsOf(form, "[aria-invalid]").forEach((field) => field.removeAttribute("aria-invalid"));
}

/**
 * Shows a message in a form. An error goes beside the field that it names first.
 * @param {HTMLFormElement} form
 * @param {string} text
 * @param {boolean} isError
 */
function say(form, text, isError) {
  unsay(form);
  const said = Object.assign(document.createElement("span"), { className: "notice said", textContent: text, role: isError ? "alert" : "status" });
  said.classList.toggle("bad", isError);
  const fields = fieldsOf(form, "input:not([type=hidden]), textarea, select");
  /** @param {string} word */
  const named = (word) => fields.find((field) => [field.name, `${field.name}d`, field.dataset.about].includes(word));
  const field = isError ? text.toLowerCase().split(/\W+/).map(named).find(Boolean) : undefined;
  field?.setAttribute("aria-invalid", "true");
  field?.closest("details")?.setAttribute("open", "");
  field?.focus();
  const [row, label] = [(field ?? form.querySelector("button.primary"))?.closest(".beside"), field?.closest("label")];
  if (label && !row) label.after(said);
  else (row && form.contains(row) ? row : form).append(said);
  said.scrollIntoView({ block: "nearest" });
  return said;
}

/**
 * @param {HTMLFormElement} form
 * @param {string} url
 * @param {FormData} data
 * @returns {Promise<XMLHttpRequest>}
 */
function post(form, url, data) {
  const request = new XMLHttpRequest();
  if (form.dataset.upload) request.upload.onprogress = ({ loaded, total }) => say(form, `Uploading: ${Math.round((100 * loaded) / total)}%`, false);
  request.open("POST", url);
  request.setRequestHeader("X-Vivarium-Script", "true");
  request.responseType = "document";
  request.send(form.enctype === "multipart/form-data" ? data : new URLSearchParams([...data].map(([name, value]) => [name, String(value)])));
  return new Promise((resolve) => (request.onloadend = () => resolve(request)));
}

/** @param {string} address */
function goTo(address) {
  const next = new URL(address, location.href);
  if (next.pathname + next.search !== location.pathname + location.search) return location.assign(next);
  history.replaceState(null, "", next);
  location.reload();
}

/** @param {Document} answer */
function showOutcome(answer) {
  for (const region of all("[data-swap]")) region.replaceWith(answer.getElementById(region.id) ?? region);
  enhance();
  all("[data-outcome]")[0]?.focus();
}

/**
 * Returns whether the page is being left.
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} button
 */
async function send(form, button) {
  const data = new FormData(form, button);
  const size = [...data.values()].reduce((sum, value) => sum + (value instanceof File ? value.size : 0), 0);
  if (size > Number(form.dataset.upload)) return !say(form, "That is over the size limit.", true);
  const token = await load("/form-token");
  if (token === "failed") return !say(form, `${NO_ANSWER} Nothing was sent, so try again.`, true);
  if (token === "outdated") {
    const link = Object.assign(document.createElement("a"), { href: "/login", target: "_blank", textContent: "Log in again in a new tab" });
    say(form, "Your session has ended, and nothing was sent. ", true).append(link, ", and then send this once more.");
    return false;
  }
  data.set("csrf", token.body.textContent ?? "");
  const answer = await post(form, button?.getAttribute("formaction") ?? form.getAttribute("action") ?? location.href, data);
  const next = answer.getResponseHeader("Location");
  if (!answer.status) return !say(form, "It could not be sent. The service is out of reach, or what you chose is a folder or has changed.", true);
  if (answer.status >= 400) return !say(form, answer.responseXML?.querySelector("[role=alert]")?.textContent ?? `The answer was ${answer.status}.`, true);
  if (next?.startsWith("/login")) return send(form, button);
  unsay(form);
  fieldsOf(form, "[data-draft]").forEach((field) => sessionStorage.removeItem(draftKey(field)));
  if (next || "resets" in form.dataset) form.reset();
  if (next) goTo(next);
  else if (answer.responseXML) showOutcome(answer.responseXML);
  return Boolean(next);
}

/** @param {HTMLFormElement} form */
function takeDroppedFiles(form) {
  const input = /** @type {HTMLInputElement} */ (form.elements.namedItem("file"));
  for (const name of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
    document.addEventListener(name, (event) => {
      if (!event.dataTransfer?.types.includes("Files") || (event.target instanceof HTMLInputElement && event.target.type === "file" && event.target !== input)) return;
      event.preventDefault();
      form.classList.toggle("dragging", name === "dragover");
      if (name !== "drop" || !event.dataTransfer.files.length || form.ariaBusy) return;
      input.files = event.dataTransfer.files;
      // Someone who has opened the options has not finished with them.
      if (!form.querySelector("details")?.open) form.requestSubmit();
    });
  }
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!(form instanceof HTMLFormElement) || form.getAttribute("method") !== "post") return;
  if (form.ariaBusy || (form.dataset.confirm && !confirm(form.dataset.confirm))) return event.preventDefault();
  form.ariaBusy = "true";
  if (form.getAttribute("action") === "/logout") sessionStorage.clear();
  if ("plain" in form.dataset) return;
  event.preventDefault();
  if (!(await send(form, event.submitter))) form.ariaBusy = null;
});

document.addEventListener("input", ({ target }) => {
  const field = /** @type {Field} */ (target);
  if ("draft" in field.dataset) sessionStorage.setItem(draftKey(field), field.value);
  // Its buttons would act on something other than what it shows.
  if (field.type === "file" || field.name === "name") all("[data-preview]").forEach((preview) => preview.remove());
});

// The Back button can bring a page back as it was left.
addEventListener("pageshow", () => all("form[aria-busy]").forEach((form) => (form.ariaBusy = null)));

document.addEventListener("DOMContentLoaded", () => {
  for (const form of document.forms) {
    for (const field of fieldsOf(form, "[data-draft]")) field.value = sessionStorage.getItem(draftKey(field)) ?? field.value;
    if (form.dataset.upload) takeDroppedFiles(form);
  }
});
