// Forms: reading them, remembering them over a reload, and showing a problem beside its field.

import { Problem } from "./connection.js";
import { part, parts } from "./dom.js";
import { make } from "./elements.js";

/** @typedef {import("./api.js").Fields} Fields */

let problemsShown = 0;

/**
 * @param {HTMLFormElement} form
 * @returns {Fields}
 */
export function withSecrets(form) {
  return [...new FormData(form)].map(([name, value]) => [name, String(value)]);
}

/**
 * @param {HTMLFormElement} form
 * @returns {Fields}
 */
export function withoutSecrets(form) {
  const secret = parts(form, "[type=password]", HTMLInputElement).map((input) => input.name);
  return withSecrets(form).filter(([name]) => !secret.includes(name));
}

/**
 * Brings back the choices from before a reload, and keeps later ones.
 * @param {HTMLFormElement} form
 * @param {string} key
 */
export function remember(form, key) {
  const controls = parts(form, "select, input[name]:not([type=password])", HTMLElement);
  const stateOf = (/** @type {Element} */ control) =>
    control.matches("[type=checkbox], [type=radio]") ? "checked" : "value";
  /** @type {unknown[]} */
  const saved = JSON.parse(sessionStorage.getItem(key) ?? "[]");
  if (saved.length === controls.length) {
    controls.forEach((control, index) => Reflect.set(control, stateOf(control), saved[index]));
  }
  form.addEventListener("input", () => {
    sessionStorage.setItem(key, JSON.stringify(controls.map((control) => Reflect.get(control, stateOf(control)))));
  });
}

/** @param {HTMLFormElement} form */
export function clearProblem(form) {
  form.querySelector(".error")?.remove();
  for (const control of form.querySelectorAll("[aria-invalid]")) {
    control.removeAttribute("aria-invalid");
    control.removeAttribute("aria-describedby");
  }
}

/**
 * Shows a problem beside its field, or above the button if no field is to blame.
 * @param {HTMLFormElement} form
 * @param {unknown} problem Anything but a `Problem` is a fault of this page, and is thrown on.
 * @param {{focus?: boolean}} [options]
 */
export function showProblem(form, problem, { focus = false } = {}) {
  if (!(problem instanceof Problem)) throw problem;
  clearProblem(form);
  const message = make("p", { className: "error", id: `problem-${++problemsShown}`, role: "alert" }, problem.message);
  const field = fieldOf(form, problem.field);
  if (!field) return part(form, "footer", HTMLElement).prepend(message);

  field.append(message);
  for (let fold = field.closest("details"); fold; fold = fold.parentElement?.closest("details") ?? null) {
    fold.open = true;
  }
  const controls = parts(field, "select, input:not(.switch input)", HTMLElement);
  for (const control of controls) {
    control.ariaInvalid = "true";
    control.setAttribute("aria-describedby", message.id);
  }
  if (focus) controls[0]?.focus();
}

/**
 * Where chips and a text box share a name, what was typed is the likelier mistake.
 * @param {HTMLFormElement} form
 * @param {string} name
 * @returns {HTMLElement | undefined}
 */
function fieldOf(form, name) {
  const fields = parts(form, `.field[data-field="${name}"]`, HTMLElement);
  const isTyped = (/** @type {HTMLElement} */ field) =>
    parts(field, "[type=text]", HTMLInputElement).some((input) => input.value !== "");
  return fields.find(isTyped) ?? fields[0];
}

/**
 * Makes a function that passes on only the outcome of its latest call, however answers overtake.
 * @template T
 * @param {HTMLFormElement} form Shows a problem.
 * @param {(answer: T | undefined) => void} show Gets nothing after a problem.
 * @returns {(question: Promise<T>) => Promise<void>}
 */
export function latestOnly(form, show) {
  /** @type {Promise<T> | undefined} */
  let latest;
  return async (question) => {
    latest = question;
    try {
      const answer = await question;
      if (latest !== question) return;
      clearProblem(form);
      show(answer);
    } catch (problem) {
      if (latest !== question) return;
      showProblem(form, problem);
      show(undefined);
    }
  };
}
