"""pydantic-ai, sending to Turngate with OTLP over gRPC."""

import asyncio
import os
from pathlib import Path

from opentelemetry import trace
from opentelemetry.exporter.otlp.proto.grpc.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from pydantic_ai import Agent, InstrumentationSettings, ModelMessage, RunContext
from pydantic_ai.mcp import MCPToolset

# Turngate: endpoint
exporter = OTLPSpanExporter(os.getenv("TURNGATE_GRPC", "127.0.0.1:4317"), insecure=True)
provider = TracerProvider()
provider.add_span_processor(BatchSpanProcessor(exporter))
trace.set_tracer_provider(provider)

Agent.instrument_all(InstrumentationSettings(include_content=True))  # Turngate: content

weather = Agent(
    "openai-chat:gpt-5.4-mini",
    name="weather_agent",
    instructions="You are a weather agent. Look up the forecast.",
    toolsets=[MCPToolset(Path("../mcp_server.py"))],
)
travel = Agent(
    "openai-chat:gpt-5.4-mini",
    name="travel_agent",
    instructions="You are a travel agent. Ask about the weather before you advise.",
)


@travel.tool
async def ask_weather(ctx: RunContext, question: str) -> str:
    """Ask about the weather in a city."""
    return (await weather.run(question, usage=ctx.usage)).output


async def main() -> None:
    history: list[ModelMessage] = []
    async with weather:
        for question in ["What should I pack for Lisbon?", "And for Oslo?"]:
            result = await travel.run(
                question,
                message_history=history,
                conversation_id="trip-pydantic-ai",  # Turngate: session
            )
            history = result.all_messages()
            print(result.output)


asyncio.run(main())
