// Talking to the server. The token travels as a header, which no other site can set or read.

const TOKEN_HEADER = "X-Cipherlab-Token";

/** @typedef {[name: string, value: string][]} Fields */

/** A refusal, in the words of the command, with the field that caused it. */
export class Problem extends Error {
  /** @param {{message: string, field?: string | null}} reply */
  constructor({ message, field }) {
    super(message);
    this.field = field ?? "form";
  }
}

/** Tells of the connection: `offline`, `online`, or `locked` if the token is refused. */
export const connection = new EventTarget();

/**
 * Moves a token from the address to this tab's storage, out of sight and of bookmarks.
 * @returns {boolean} Whether there was one.
 */
export function takeToken() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!token) return false;
  sessionStorage.setItem("token", token);
  history.replaceState(null, "", "/");
  return true;
}

/**
 * @template T
 * @param {string} path
 * @param {Fields} [fields]
 * @returns {Promise<T>}
 */
export function call(path, fields = []) {
  return post(path, JSON.stringify(fields));
}

/**
 * Hands files to the server. The browser streams each from its disk.
 * @param {File[]} files
 * @param {(fraction: number) => void} [onProgress]
 * @param {AbortSignal} [signal]
 * @returns {Promise<Fields>} The fields by which a form claims them.
 */
export async function upload(files, onProgress, signal) {
  const total = files.reduce((sum, file) => sum + file.size, 0) || 1;
  /** @type {Fields} */
  const claims = [];
  let done = 0;
  try {
    for (const file of files) {
      const path = `uploads/add/${encodeURIComponent(file.name)}`;
      await ensureReadable(file);
      claims.push(["upload", await post(path, file, (sent) => onProgress?.((done + sent) / total), signal)]);
      done += file.size;
    }
  } catch (problem) {
    await call("uploads/discard", claims);
    throw problem;
  }
  return claims;
}

/**
 * Without this, a folder or a file that has changed would look like a lost connection.
 * @param {File} file
 * @returns {Promise<void>}
 */
async function ensureReadable(file) {
  try {
    await (file.size > 0 ? file.slice(0, 1) : file).arrayBuffer();
  } catch {
    const message = `cannot read ${file.name}: it is a folder, or has changed since you chose it; choose files again`;
    throw new Problem({ field: "file", message });
  }
}

/**
 * Asks for a ticket and follows it, so that the file goes to the disk and not through this page.
 * @param {string} path
 * @param {Fields} fields
 * @returns {Promise<void>}
 */
export async function downloadByTicket(path, fields) {
  const link = document.createElement("a");
  link.href = await call(path, fields);
  link.download = "";
  link.click();
}

/**
 * Not `fetch`, which cannot tell how far an upload has got.
 * @template T
 * @param {string} path
 * @param {string | File} body
 * @param {(bytes: number) => void} [onProgress]
 * @param {AbortSignal} [signal]
 * @returns {Promise<T>}
 */
function post(path, body, onProgress, signal) {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const request = new XMLHttpRequest();
    request.open("POST", `/api/${path}`);
    request.setRequestHeader(TOKEN_HEADER, sessionStorage.getItem("token") ?? "");
    request.responseType = "json";
    request.upload.addEventListener("progress", (event) => onProgress?.(event.loaded));
    signal?.addEventListener("abort", () => request.abort());
    request.addEventListener("abort", () => reject(signal?.reason));
    request.addEventListener("error", () => {
      connection.dispatchEvent(new Event("offline"));
      reject(new Problem({ message: "the server does not answer" }));
    });
    request.addEventListener("load", () => {
      connection.dispatchEvent(new Event(request.status === 403 ? "locked" : "online"));
      if (request.status === 200) resolve(request.response);
      else reject(new Problem(request.response ?? { message: `the server answered ${request.status}` }));
    });
    request.send(body);
  });
}
