// What the page asks of the server: calls, uploads and downloads.

import { post, Problem } from "./connection.js";

/** @typedef {[name: string, value: string][]} Fields */

/**
 * @template T
 * @param {string} path
 * @param {Fields} [fields]
 * @returns {Promise<T>}
 */
export function call(path, fields = []) {
  return post(path, fields.length > 0 ? JSON.stringify(fields) : null);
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
      const id = await post(path, file, { onProgress: (sent) => onProgress?.((done + sent) / total), signal });
      claims.push(["upload", id]);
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
