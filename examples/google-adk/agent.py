"""Google's Agent Development Kit, sending to Turngate with OTLP over HTTP."""

import asyncio
import os
import sys

from google.adk import Agent
from google.adk.runners import InMemoryRunner
from google.adk.tools.mcp_tool import McpToolset, StdioConnectionParams
from mcp import StdioServerParameters
from opentelemetry import trace
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor

# Turngate: endpoint
url = os.getenv("TURNGATE_URL", "http://127.0.0.1:4318")
provider = TracerProvider()
provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(f"{url}/v1/traces")))
trace.set_tracer_provider(provider)

# Turngate: content
os.environ["OTEL_SEMCONV_STABILITY_OPT_IN"] = "gen_ai_latest_experimental"
os.environ["OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"] = "SPAN_ONLY"

forecasts = StdioServerParameters(command=sys.executable, args=["../mcp_server.py"])
weather = Agent(
    name="weather_agent",
    model="gemini-3.5-flash",
    mode="single_turn",  # Its parent calls it as a tool.
    disallow_transfer_to_parent=True,
    disallow_transfer_to_peers=True,
    description="Answers questions about the weather in a city.",
    instruction="You are a weather agent. Look up the forecast.",
    tools=[
        McpToolset(connection_params=StdioConnectionParams(server_params=forecasts, timeout=30))
    ],
)
travel = Agent(
    name="travel_agent",
    model="gemini-3.5-flash",
    instruction="You are a travel agent. Ask about the weather before you advise.",
    sub_agents=[weather],
)


async def main() -> None:
    async with InMemoryRunner(travel) as runner:
        await runner.run_debug(
            ["What should I pack for Lisbon?", "And for Oslo?"],
            session_id="trip-google-adk",  # Turngate: session
        )


asyncio.run(main())
