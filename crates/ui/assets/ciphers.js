// The catalogue and the single-block calculator.

import { call } from "./api.js";
import { part } from "./dom.js";
import { make, showCommands, showView, timeText } from "./elements.js";
import { latestOnly, withSecrets } from "./fields.js";

/**
 * @typedef {{key_bits: number, kernel: string, plaintext: string, ciphertext: string, round_trip: string,
 *   text: string | null, key_setup_ns: number, encrypt_ns: number, decrypt_ns: number}} Worked
 * @typedef {{worked: Worked, commands: string[]}} Answer
 */

/**
 * @param {HTMLElement} root
 * @param {import("./choices.js").Catalogue} catalogue
 * @returns {Promise<void>}
 */
export function setUpCiphers(root, catalogue) {
  showView(root, catalogue.table);
  const form = part(root, "form", HTMLFormElement);
  const showLatest = latestOnly(form, (/** @type {Answer | undefined} */ answer) => {
    showCommands(root, answer?.commands ?? []);
    part(form, ".worked", HTMLElement).replaceChildren(...(answer ? rows(answer.worked) : []));
  });
  const work = () => showLatest(call("block", withSecrets(form)));
  const fitExamples = examplesFor(form, catalogue.ciphers);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    work();
  });
  form.addEventListener("change", (event) => {
    if (event.target instanceof HTMLInputElement && event.target.type === "text") return;
    fitExamples();
    work();
  });
  fitExamples();
  return work();
}

/**
 * Makes a function that fits the example key and block to the cipher, unless the user has changed them.
 * @param {HTMLFormElement} form
 * @param {import("./choices.js").Cipher[]} ciphers
 * @returns {() => void}
 */
function examplesFor(form, ciphers) {
  const input = (/** @type {string} */ name) => part(form, `[name=${name}]`, HTMLInputElement);
  /** @type {(name: string, example: string) => void} */
  const offer = (name, example) => {
    const control = input(name);
    if (control.value === control.defaultValue) control.value = example;
    control.defaultValue = example;
  };
  /** @type {(length: number, step: number) => string} */
  const counting = (length, step) =>
    Array.from({ length }, (_, index) => ((index * step) % 256).toString(16).padStart(2, "0")).join("");
  return () => {
    const choices = new FormData(form);
    const cipher = ciphers.find(({ name }) => name === choices.get("cipher"));
    if (!cipher) return;
    offer("key", counting(cipher.key_bytes, 1));
    offer("block", choices.get("notation") === "text" ? "Hello" : counting(cipher.block_bytes ?? 0, 0x11));
    const effective = part(form, "[data-field=effective-bits]", HTMLElement);
    effective.hidden = input("effective-bits").disabled = cipher.family !== "rc2";
  };
}

/**
 * @param {Worked} worked
 * @returns {HTMLElement[]}
 */
function rows(worked) {
  const facts = [
    ["Plaintext", worked.plaintext, "hex"],
    ["As text", worked.text, "hex"],
    ["Ciphertext", worked.ciphertext, "hex"],
    ["Back again", worked.round_trip, "hex"],
    ["Key set-up", timeText(worked.key_setup_ns / 1e9)],
    ["Encryption", timeText(worked.encrypt_ns / 1e9)],
    ["Decryption", timeText(worked.decrypt_ns / 1e9)],
    ["Kernel", `${worked.kernel}, ${worked.key_bits}-bit key`, "wide"],
  ];
  return facts.flatMap(([name, value, className]) =>
    name && value ? [make("div", { className: className ?? "" }, make("dt", {}, name), make("dd", {}, value))] : [],
  );
}
