"""The OpenAI Agents SDK, sending to Turngate with its own exporter."""

import asyncio
import os
import sys

from agents import (
    Agent,
    RunConfig,
    Runner,
    SQLiteSession,
    set_default_openai_api,
    set_trace_processors,
)
from agents.mcp import MCPServerStdio
from agents.tracing.processors import BackendSpanExporter, BatchTraceProcessor

# Turngate: endpoint. Without a key of its own, the exporter would send your OpenAI key.
url = os.getenv("TURNGATE_URL", "http://127.0.0.1:4318")
exporter = BackendSpanExporter(
    endpoint=f"{url}/v1/traces/ingest", api_key=os.getenv("TURNGATE_KEY", "none")
)
set_trace_processors([BatchTraceProcessor(exporter)])

# Turngate: content. Spans of the default Responses API carry no messages and no model name.
set_default_openai_api("chat_completions")


async def main() -> None:
    async with MCPServerStdio(
        {"command": sys.executable, "args": ["../mcp_server.py"]},
        name="forecasts",
        client_session_timeout_seconds=30,
    ) as forecasts:
        weather = Agent(
            name="weather_agent",
            model="gpt-5.4-mini",
            instructions="You are a weather agent. Look up the forecast.",
            mcp_servers=[forecasts],
        )
        travel = Agent(
            name="travel_agent",
            model="gpt-5.4-mini",
            instructions="You are a travel agent. Ask about the weather before you advise.",
            tools=[weather.as_tool("ask_weather", "Ask about the weather in a city.")],
        )
        history = SQLiteSession("trip")
        config = RunConfig(
            group_id="trip-openai-agents",  # Turngate: session
            trace_include_sensitive_data=True,  # Turngate: content
        )
        for question in ["What should I pack for Lisbon?", "And for Oslo?"]:
            result = await Runner.run(travel, question, session=history, run_config=config)
            print(result.final_output)


asyncio.run(main())
