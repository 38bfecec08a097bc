// JSON for reading. It is changed as text, since parsing would round large numbers.

/** These stay escapes, because they would be invisible, turn the text around, or end the string. */
const UNREADABLE = /[\p{Cc}\p{Cs}\p{Bidi_Control}\u2028\u2029"\\]/u;

/** @param {string} text Resolves its \u escapes, if it begins like JSON. */
export function unescaped(text) {
  if (!/^\s*[[{"]/.test(text)) return text;
  return text.replace(/\\\\|\\ud[89ab]..\\ud[c-f]..|\\u[0-9a-f]{4}/gi, (escape) => {
    const character = String.fromCharCode(
      ...escape
        .split(/\\u/i)
        .slice(1)
        .map((hex) => parseInt(hex, 16)),
    );
    return !character || UNREADABLE.test(character) ? escape : character;
  });
}

/** @param {string} text JSON that was cut short is laid out too, and any other text stays as it is. */
export function indented(text) {
  if (!isJson(text) && !/^\s*(\[\s*)?[[{]\s*".*…$/s.test(text)) return text;
  let depth = 0;
  const line = () => "\n" + "  ".repeat(Math.max(0, Math.min(depth, 20)));
  return unescaped(text).replace(/"(?:[^"\\]+|\\.)*"?|\{\s*\}|\[\s*\]|[{}[\],:]|\s+/g, (token) => {
    depth += token === "{" || token === "[" ? 1 : token === "}" || token === "]" ? -1 : 0;
    if (token === "{" || token === "[" || token === ",") return token + line();
    if (token === "}" || token === "]") return line() + token;
    return token === ":" ? ": " : token.trim();
  });
}

/** @param {string} text */
function isJson(text) {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}
