import { hasKey, signIn } from "./keys.js";
import { html } from "./preact.js";
import { Problem } from "./widgets.js";

/** @param {{ error?: Error, scope: import("./keys.js").Scope, children?: Html }} props */
export function SignIn({ error, scope, children }) {
  /** @param {SubmitEvent} event */
  const submit = (event) => {
    event.preventDefault();
    signIn(scope, String(new FormData(/** @type {HTMLFormElement} */ (event.target)).get("key")).trim());
  };
  return html`<form class="card sign-in" onSubmit=${submit}>
    <h1>Sign in</h1>
    ${children}
    <p>
      Use a key with the scope <code>${scope}</code>. <code>turngate keygen</code> makes one, and those that the gateway made are in${" "}
      <code>keys.yaml</code> in its data folder.
    </p>
    <input name="key" type="password" aria-label="Key" placeholder="tg_…" pattern=" *[!-~]+ *" required autofocus />
    <button class="primary">Sign in</button>
    ${hasKey(scope) && html`<${Problem} error=${error} />`}
  </form>`;
}
