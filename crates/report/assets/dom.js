// Small helpers for the other modules.

/**
 * The element under `root` that matches `selector`, which the page is known to have.
 * @template {Element} T
 * @param {ParentNode} root
 * @param {string} selector
 * @param {new () => T} type
 * @returns {T}
 */
export function part(root, selector, type) {
  const element = root.querySelector(selector);
  if (!(element instanceof type)) throw new Error(`the page lacks ${selector}`);
  return element;
}

/**
 * Every element of `type` under `root` that matches `selector`.
 * @template {Element} T
 * @param {ParentNode} root
 * @param {string} selector
 * @param {new () => T} type
 * @returns {T[]}
 */
export function parts(root, selector, type) {
  return [...root.querySelectorAll(selector)].flatMap((found) => (found instanceof type ? [found] : []));
}

/**
 * The JSON that travels inside `figure`.
 * @param {Element} figure
 * @returns {unknown}
 */
export function embeddedData(figure) {
  return JSON.parse(part(figure, "script", HTMLScriptElement).text);
}

/**
 * The value that `packed` holds as deflated JSON in Base64.
 * @param {string} packed
 * @returns {Promise<unknown>}
 */
export function unpack(packed) {
  const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
  const inflated = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate-raw"));
  return new Response(inflated).json();
}

/**
 * Shows the toolbar of `figure`, and calls `save` with the extension of each export asked for.
 * @param {Element} figure
 * @param {(extension: string) => void} save
 */
export function offerExports(figure, save) {
  part(figure, ".toolbar", HTMLElement).hidden = false;
  for (const button of parts(figure, ".exports button", HTMLButtonElement)) {
    button.addEventListener("click", () => save(button.value));
  }
}

/**
 * Hands `content` to the browser as a download.
 * @param {Blob} content
 * @param {string} name
 */
export function download(content, name) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(content);
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
