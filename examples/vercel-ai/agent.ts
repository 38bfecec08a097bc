// The Vercel AI SDK, sending to Turngate with OTLP over HTTP.

import { createMCPClient } from "@ai-sdk/mcp";
import { StdioMCPTransport } from "@ai-sdk/mcp/mcp-stdio";
import { openai } from "@ai-sdk/openai";
import { OpenTelemetry } from "@ai-sdk/otel";
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-http";
import { BatchSpanProcessor, NodeTracerProvider } from "@opentelemetry/sdk-trace-node";
import { type ModelMessage, registerTelemetry, tool, ToolLoopAgent } from "ai";
import { z } from "zod";

// Turngate: endpoint
const url = process.env.TURNGATE_URL ?? "http://127.0.0.1:4318";
const provider = new NodeTracerProvider({
  spanProcessors: [new BatchSpanProcessor(new OTLPTraceExporter({ url: `${url}/v1/traces` }))],
});
provider.register();
// These options add the runtime context, which holds the session, and reasoning tokens.
registerTelemetry(new OpenTelemetry({ runtimeContext: true, usage: true }));

const content = { recordInputs: true, recordOutputs: true }; // Turngate: content

const forecasts = await createMCPClient({
  transport: new StdioMCPTransport({ command: "python3", args: ["../mcp_server.py"] }),
  protocolVersionDiscovery: false, // It waits one second, and the server may take longer to start.
});
const weather = new ToolLoopAgent({
  model: openai.chat("gpt-5.4-mini"),
  instructions: "You are a weather agent. Look up the forecast.",
  tools: await forecasts.tools(),
  telemetry: { functionId: "weather_agent", ...content },
});
const travel = new ToolLoopAgent({
  model: openai.chat("gpt-5.4-mini"),
  instructions: "You are a travel agent. Ask about the weather before you advise.",
  tools: {
    ask_weather: tool({
      description: "Ask about the weather in a city.",
      inputSchema: z.object({ question: z.string() }),
      execute: async ({ question }) => (await weather.generate({ prompt: question })).text,
    }),
  },
  runtimeContext: { sessionId: "trip-vercel-ai" }, // Turngate: session
  telemetry: { functionId: "travel_agent", includeRuntimeContext: { sessionId: true }, ...content },
});

try {
  const messages: ModelMessage[] = [];
  for (const question of ["What should I pack for Lisbon?", "And for Oslo?"]) {
    messages.push({ role: "user", content: question });
    const result = await travel.generate({ messages });
    messages.push(...result.responseMessages);
    console.log(result.text);
  }
} finally {
  await forecasts.close();
  await provider.shutdown(); // Sends the last spans.
}
