import { span } from "./gateway.js";

/** The prices are arbitrary. */
export const PRICES = "prices: {small: {input: 1, output: 2}}";

/** A turn in session `s` and its number. Every fifth fails, and every tenth loops. */
export function busyTurn(trace) {
  const from = trace * 600_000;
  const to = from + 4000 + (trace % 7) * 3000;
  const error = trace % 5 === 0 ? "gave up" : undefined;
  const usage = { "gen_ai.usage.input_tokens": "1000", "gen_ai.usage.output_tokens": "500" };
  const call = { "gen_ai.tool.call.arguments": "{}", "mcp.method.name": "tools/call", "mcp.server.name": "shop" };
  return [
    span("agent", trace % 3 ? "support" : "billing", { trace, from, to, error, session: `s${trace}` }),
    span("generation", "small", { trace, id: 2, parent: 1, from, more: usage }),
    ...(trace % 10 ? [3] : [3, 4, 5]).map((id) =>
      span("tool", "lookup", { trace, id, parent: 1, from: from + (id - 2) * 1000, error, more: call }),
    ),
  ];
}
