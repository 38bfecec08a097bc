"""LangGraph under OpenInference's instrumentation, sending to Turngate with OTLP over HTTP."""

import asyncio
import os
from pathlib import Path

from langchain.agents import create_agent
from langchain.mcp import MCPAdapter
from langchain.messages import HumanMessage
from langchain.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from openinference.instrumentation import TraceConfig
from openinference.instrumentation.langchain import LangChainInstrumentor
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor

# Turngate: endpoint
url = os.getenv("TURNGATE_URL", "http://127.0.0.1:4318")
provider = TracerProvider()
provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(f"{url}/v1/traces")))
LangChainInstrumentor().instrument(
    tracer_provider=provider,
    config=TraceConfig(hide_inputs=False, hide_outputs=False),  # Turngate: content
)


async def main() -> None:
    async with MCPAdapter(Path("../mcp_server.py")) as forecasts:
        # OpenInference takes a run for an agent if its name has "agent" in it, even a tool's.
        weather = create_agent(
            "openai:gpt-5.4-mini",
            name="weather_agent",
            system_prompt="You are a weather agent. Look up the forecast.",
            tools=await forecasts.list_tools(),
        )

        @tool
        async def ask_weather(question: str) -> str:
            """Ask about the weather in a city."""
            result = await weather.ainvoke({"messages": [HumanMessage(question)]})
            return str(result["messages"][-1].text)

        travel = create_agent(
            "openai:gpt-5.4-mini",
            name="travel_agent",
            system_prompt="You are a travel agent. Ask about the weather before you advise.",
            tools=[ask_weather],
            checkpointer=InMemorySaver(),
        )
        for question in ["What should I pack for Lisbon?", "And for Oslo?"]:
            result = await travel.ainvoke(
                {"messages": [HumanMessage(question)]},
                {"configurable": {"thread_id": "trip-langgraph"}},  # Turngate: session
            )
            print(result["messages"][-1].text)


asyncio.run(main())
