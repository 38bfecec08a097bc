// Pairs the steps of two turns, by their longest common subsequence.

import { title } from "./format.js";

/** The table has a cell for each pair of steps. Larger turns are paired by position. */
const MAX_CELLS = 30_000_000;

/** @typedef {[left?: Row, right?: Row]} Pair */

/** @param {Row} row Two generations are a pair even if their models differ, since that is what is often compared. */
const kindOf = ({ depth, steps: [step] }) => `${depth} ${step.type} ${step.type === "tool" ? title(step) : ""}`;

/**
 * @param {Row[]} left
 * @param {Row[]} right
 * @returns {Pair[]}
 */
export function align(left, right) {
  if (left.length * right.length > MAX_CELLS) {
    return Array.from({ length: Math.max(left.length, right.length) }, (_, n) => [left[n], right[n]]);
  }
  /** @type {Map<string, number>} */
  const codes = new Map();
  /** @param {string} text Numbers compare faster than texts. */
  const code = (text) => codes.get(text) ?? codes.set(text, codes.size).size - 1;
  const [a, b] = [left, right].map((rows) =>
    rows.map((row) => ({ kind: code(kindOf(row)), gist: code(`${title(row.steps[0])} ${row.steps[0].preview}`) })),
  );
  /** @type {(i: number, j: number) => number} Steps that also say the same are the better pair. */
  const worth = (i, j) => (a[i].kind !== b[j].kind ? 0 : a[i].gist === b[j].gist ? 2 : 1);

  // best[i][j] is the most that the steps from i and from j on can be worth.
  const best = Array.from({ length: a.length + 1 }, () => new Uint16Array(b.length + 1));
  for (let i = a.length - 1; i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--) {
      best[i][j] = Math.max(best[i + 1][j], best[i][j + 1], best[i + 1][j + 1] + worth(i, j));
    }
  }

  /** @type {Pair[]} */
  const pairs = [];
  for (let i = 0, j = 0; i < a.length || j < b.length;) {
    const both = i < a.length && j < b.length;
    if (both && worth(i, j) > 0 && best[i][j] === best[i + 1][j + 1] + worth(i, j)) pairs.push([left[i++], right[j++]]);
    else if (both ? best[i + 1][j] >= best[i][j + 1] : i < a.length) pairs.push([left[i++], undefined]);
    else pairs.push([undefined, right[j++]]);
  }
  return pairs;
}
