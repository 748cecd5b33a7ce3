// Shows a job: its progress, its steps, its log and its charts.

import { call, downloadByTicket } from "./api.js";
import { part } from "./dom.js";
import { fromTemplate, make, setText, showView, showWarnings, timeText } from "./elements.js";

/**
 * @typedef {"waiting" | "running" | "done" | "failed" | "cancelled"} Phase
 * @typedef {{name: string, cipher: string, phase: Phase, seconds: number, done: number, total: number,
 *   outcome: string, remarks: string[]}} Step
 * @typedef {{address: string, passphrase: string | null, clients: number}} Receiver
 * @typedef {object} Job
 * @property {number} id
 * @property {string[]} commands
 * @property {Phase} phase
 * @property {number} seconds
 * @property {string} task
 * @property {number} done
 * @property {number | null} total
 * @property {{field: string | null, message: string} | null} problem
 * @property {string[]} notices
 * @property {string} summary
 * @property {Step[]} steps
 * @property {Receiver | null} receiver
 * @property {string[]} log
 * @property {number} lines_logged
 * @property {number} view_number
 */

const HEADINGS = { waiting: "Waiting", running: "Starting", done: "Done", failed: "Failed", cancelled: "Stopped" };

/** @type {Job} */
const NO_JOB = {
  id: -1, commands: [], phase: "running", seconds: 0, task: "", done: 0, total: null, problem: null,
  notices: [], summary: "", steps: [], receiver: null, log: [], lines_logged: 0, view_number: 0,
};

export class JobPanel {
  #shown = NO_JOB;
  #root;
  #panel;
  #kind;

  /**
   * @param {HTMLElement} root
   * @param {string} kind
   */
  constructor(root, kind) {
    this.#root = root;
    this.#panel = part(root, ".job", HTMLElement);
    this.#kind = kind;
  }

  /** @returns {Receiver | null} */
  get receiver() {
    return this.#shown.receiver;
  }

  /**
   * Shows work that this page does before there is a job.
   * @param {string} task
   * @param {number} fraction
   * @returns {Promise<void>}
   */
  showPreparation(task, fraction) {
    return this.show({ ...NO_JOB, task, done: fraction, total: 1 });
  }

  /**
   * @param {Job | null} latest
   * @returns {Promise<void>}
   */
  async show(latest) {
    const job = latest ?? NO_JOB;
    const isNew = job.id !== this.#shown.id;
    if (isNew || job.view_number !== this.#shown.view_number) {
      showView(this.#root, job.view_number > 0 ? await call(`jobs/${this.#kind}/view`) : "");
    }
    if (isNew) this.#panel.querySelectorAll(".steps, .log").forEach((list) => list.replaceChildren());
    part(this.#root, ".blank", HTMLElement).hidden = latest !== null;
    this.#panel.hidden = latest === null;
    this.#showStatus(job);
    this.#showReceiver(job.receiver);
    job.steps.forEach((step, index) => this.#showStep(step, index));
    this.#extendLog(job.log, job.lines_logged - (isNew ? 0 : this.#shown.lines_logged));
    this.#shown = job;
  }

  /** @param {Job} job */
  #showStatus(job) {
    const panel = this.#panel;
    const isRunning = job.phase === "running";
    panel.dataset.phase = job.phase;
    const failed = job.steps.filter((step) => step.phase === "failed").length;
    const isMixed = job.phase === "failed" && failed > 0 && failed < job.steps.length;
    const ending = isMixed ? `${failed} of ${job.steps.length} failed` : HEADINGS[job.phase];
    setText(panel, "h2", (isRunning && job.task) || ending);
    setText(panel, ".status .clock", job.seconds > 0 ? timeText(job.seconds) : "");
    setText(panel, ".summary", job.summary);
    setText(panel, ".failure", failed > 0 ? "" : (job.problem?.message ?? ""));
    showWarnings(panel, job.notices);
    part(panel, ".cancel", HTMLElement).hidden = !isRunning;
    const bar = part(panel, "progress", HTMLProgressElement);
    bar.hidden = !isRunning || job.receiver !== null;
    if (job.total) bar.value = job.done / job.total;
    else bar.removeAttribute("value");
  }

  /** @param {Receiver | null} receiver */
  #showReceiver(receiver) {
    part(this.#panel, ".listening", HTMLElement).hidden = !receiver;
    setText(this.#panel, ".address", receiver?.address ?? "");
    setText(this.#panel, ".clients", String(receiver?.clients ?? ""));
    setText(this.#panel, ".passphrase", receiver ? (receiver.passphrase ?? "the one that you typed") : "");
  }

  /**
   * @param {Step} step
   * @param {number} index
   */
  #showStep(step, index) {
    const list = part(this.#panel, ".steps", HTMLElement);
    if (index === list.children.length) list.append(fromTemplate("step"));
    const row = list.children[index];
    if (row.className === step.phase && step.phase !== "running") return;
    row.className = step.phase;
    setText(row, ".name", step.name);
    setText(row, ".cipher", step.cipher);
    setText(row, ".clock", step.seconds > 0 ? timeText(step.seconds) : "");
    setText(row, ".outcome", step.outcome || (step.phase === "running" ? "Working" : HEADINGS[step.phase]));
    setText(row, ".remarks", step.remarks.join("\n"));
    const value = step.phase === "done" ? 1 : step.done / (step.total || 1);
    Object.assign(part(row, "progress", HTMLProgressElement), { value, ariaLabel: `${step.name} ${step.cipher}` });
    const button = part(row, "button", HTMLButtonElement);
    Object.assign(button, { hidden: step.phase !== "done", ariaLabel: `Download ${step.outcome}` });
    button.onclick = () =>
      downloadByTicket(`jobs/${this.#kind}/ticket`, [["job", String(this.#shown.id)], ["step", String(index)]])
        .catch((/** @type {Error} */ problem) => setText(row, ".remarks", problem.message));
  }

  /**
   * @param {string[]} lines The latest ones.
   * @param {number} fresh How many have not been shown.
   */
  #extendLog(lines, fresh) {
    if (fresh <= 0) return;
    const log = part(this.#panel, ".log", HTMLElement);
    const isAtEnd = log.scrollHeight - log.scrollTop - log.clientHeight < 8;
    log.append(...lines.slice(-fresh).map((line) => make("p", {}, line)));
    while (log.children.length > lines.length) log.firstChild?.remove();
    if (isAtEnd) log.scrollTop = log.scrollHeight;
  }
}
