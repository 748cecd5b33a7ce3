// A form that starts a job: previews it while the user chooses, starts it, and follows it.

import { call, upload } from "./api.js";
import { Problem } from "./connection.js";
import { part } from "./dom.js";
import { focusOn, setText, showCommands, showWarnings } from "./elements.js";
import { clearProblem, latestOnly, remember, showProblem, withoutSecrets, withSecrets } from "./fields.js";
import { FilePicker } from "./files.js";
import { JobPanel } from "./job.js";

/**
 * @typedef {import("./job.js").Job} Job
 * @typedef {{commands: string[], forecast: string, warnings: string[]}} Preview
 */

const POLL_MS = 250;
/** A mistake is not pointed out in the middle of a word. */
const TYPING_PAUSE_MS = 250;

export class Action {
  /** @type {AbortController | undefined} Present while files are being handed over. */
  #handover;
  #typingTimer = 0;
  #root;
  #kind;
  #picker;
  #showLatest;

  /** @param {HTMLElement} root */
  constructor(root) {
    this.#root = root;
    this.#kind = root.dataset.action ?? "";
    this.form = part(root, "form", HTMLFormElement);
    this.panel = new JobPanel(root, this.#kind);
    this.#picker = this.form.querySelector("[type=file]") ? new FilePicker(this.form) : undefined;
    this.#showLatest = latestOnly(this.form, (/** @type {Preview | undefined} */ preview) => this.#showPreview(preview));
    setText(root, ".blank h2", root.dataset.empty ?? "");
    setText(root, ".blank p", root.dataset.advice ?? "");
    remember(this.form, this.#kind);

    this.form.addEventListener("input", () => {
      clearTimeout(this.#typingTimer);
      this.#typingTimer = setTimeout(() => this.#preview(), TYPING_PAUSE_MS);
    });
    this.form.addEventListener("submit", (event) => {
      event.preventDefault();
      if (!this.#isBusy) this.#whileBusy(() => this.#start());
    });
    part(root, ".cancel", HTMLElement).addEventListener("click", () => this.#cancel());
    // Leaving would lose the files that are on their way. A job that has started goes on.
    window.addEventListener("beforeunload", (event) => this.#handover && event.preventDefault());
  }

  /**
   * Finds the job from before a reload.
   * @returns {Promise<void>}
   */
  async resume() {
    const [job] = await Promise.all([this.#state(), this.#preview()]);
    if (job?.phase === "running") this.#whileBusy(() => this.#follow(job));
    else await this.panel.show(job);
  }

  /** @returns {boolean} */
  get #isBusy() {
    return this.#root.classList.contains("busy");
  }

  /**
   * @param {() => Promise<void>} work
   * @returns {Promise<void>}
   */
  async #whileBusy(work) {
    const button = part(this.form, ".primary", HTMLElement);
    this.#root.classList.add("busy");
    button.ariaDisabled = "true";
    const problem = await work().catch((/** @type {unknown} */ thrown) => thrown);
    const hadFocus = this.#root.contains(document.activeElement) || document.activeElement === document.body;
    this.#root.classList.remove("busy");
    button.ariaDisabled = null;
    // The outputs' names may be taken now.
    await this.#preview();
    const wasCancelled = problem instanceof DOMException && problem.name === "AbortError";
    if (problem && !wasCancelled) showProblem(this.form, problem, { focus: hadFocus });
  }

  /** @returns {Promise<Job | null>} */
  #state() {
    return call(`jobs/${this.#kind}/state`);
  }

  /** @returns {Promise<void>} */
  #preview() {
    clearTimeout(this.#typingTimer);
    const fields = [...withoutSecrets(this.form), ...(this.#picker?.fields() ?? [])];
    return this.#showLatest(call(`jobs/${this.#kind}/preview`, fields));
  }

  /** @param {Preview | undefined} preview */
  #showPreview(preview) {
    if (!this.#isBusy) showCommands(this.#root, preview?.commands ?? []);
    setText(this.form, ".forecast", preview?.forecast ?? "");
    showWarnings(this.form, preview?.warnings ?? []);
  }

  /** @returns {Promise<void>} */
  async #start() {
    const fields = [...withSecrets(this.form), ...(this.#picker?.fields() ?? [])];
    const files = this.#picker?.files ?? [];
    clearProblem(this.form);
    await call(`jobs/${this.#kind}/check`, fields);
    await this.panel.showPreparation("", 0);
    focusOn(part(this.#root, ".job .status", HTMLElement), "nearest");
    /** @type {Job} */
    let job;
    try {
      job = await call(`jobs/${this.#kind}/start`, [...fields, ...(await this.#handOver(files))]);
    } catch (problem) {
      await this.panel.show(await this.#state());
      throw problem;
    }
    await this.#follow(job);
  }

  /**
   * @param {File[]} files
   * @returns {Promise<import("./api.js").Fields>}
   */
  async #handOver(files) {
    this.#handover = new AbortController();
    try {
      return await upload(files, (done) => this.panel.showPreparation("Reading the files", done), this.#handover.signal);
    } finally {
      this.#handover = undefined;
    }
  }

  /**
   * Shows a job until it ends, and throws its problem if that belongs to a field.
   * @param {Job} first
   * @returns {Promise<void>}
   */
  async #follow(first) {
    let job = first;
    showCommands(this.#root, job.commands);
    await this.panel.show(job);
    while (job.phase === "running") {
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
      job = (await this.#state()) ?? job;
      await this.panel.show(job);
    }
    if (job.problem?.field) throw new Problem(job.problem);
  }

  #cancel() {
    part(this.form, ".primary", HTMLElement).focus({ preventScroll: true });
    if (this.#handover) this.#handover.abort();
    else call(`jobs/${this.#kind}/cancel`).catch((problem) => showProblem(this.form, problem));
  }
}
