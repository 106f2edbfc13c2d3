// What the browser keeps between visits, if it is allowed to keep anything.

/** @param {string} name */
export function recall(name) {
  try {
    return localStorage.getItem(name);
  } catch {
    return null;
  }
}

/** @param {string} name @param {unknown} value @returns {boolean} whether it was kept */
export function remember(name, value) {
  try {
    localStorage.setItem(name, String(value));
    return true;
  } catch {
    return false;
  }
}

export const canRemember = remember("probe", "");
