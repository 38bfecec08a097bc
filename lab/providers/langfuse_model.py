"""A model of how Langfuse reads spans. It is not Langfuse, whose server needs ClickHouse and S3.

The rules follow OtelIngestionProcessor.ts and ObservationTypeMapper.ts in langfuse/langfuse at
6275144. They cover kinds, sessions, usage and whether content is found.
"""

import gzip
import json
import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.proto.trace.v1.trace_pb2 import Span

from shown import Json, Shown

OTHER = "other"
KINDS_BY_KEY = {
    "langfuse.observation.type": {"agent": "agent", "generation": "generation", "tool": "tool"}
    | dict.fromkeys(["span", "event", "embedding", "chain", "retriever", "guardrail"], OTHER),
    "openinference.span.kind": {"AGENT": "agent", "LLM": "generation", "TOOL": "tool"}
    | dict.fromkeys(["CHAIN", "RETRIEVER", "EMBEDDING", "GUARDRAIL", "EVALUATOR"], OTHER),
    "gen_ai.operation.name": {"execute_tool": "tool", "embeddings": OTHER}
    | dict.fromkeys(["invoke_agent", "create_agent"], "agent")
    | dict.fromkeys(
        ["chat", "completion", "text_completion", "generate_content", "generate"], "generation"
    ),
    "genkit:metadata:subtype": {"model": "generation", "tool": "tool", "embedder": OTHER},
    "ai.operationId": {"ai.toolCall": "tool", "ai.embed.doEmbed": OTHER},
}
MODELS = ["langfuse.observation.model.name", "gen_ai.request.model", "gen_ai.response.model"]
MODELS += ["llm.model_name", "model"]
SESSIONS = ["langfuse.session.id", "session.id", "gen_ai.conversation.id"]
SESSIONS += ["ai.telemetry.metadata.sessionId"]
INPUTS: tuple[str, ...] = (
    "langfuse.observation.input",
    "genkit:input",
    "ai.prompt",
    "gcp.vertex.agent.llm_request",
)
INPUTS += ("mlflow.spanInputs", "traceloop.entity.input", "input.value", "llm.input_messages.")
INPUTS += ("gen_ai.input.messages", "gen_ai.prompt", "gen_ai.user.message")
OUTPUTS: tuple[str, ...] = (
    "langfuse.observation.output",
    "genkit:output",
    "ai.response.t",
    "mlflow.spanOutputs",
)
OUTPUTS += ("gcp.vertex.agent.llm_response", "traceloop.entity.output", "output.value")
OUTPUTS += ("llm.output_messages.", "gen_ai.output.messages", "gen_ai.completion", "gen_ai.choice")
INPUT_COUNTS = ["prompt_tokens", "input_tokens", "prompt"]
OUTPUT_COUNTS = ["completion_tokens", "output_tokens", "completion"]
TOTALS = ["total_tokens", "total"]
PARTS = {"cache_read.input_tokens", "cache_read_input_tokens", "cache_read_tokens"}
PARTS |= {"details.cache_read_tokens", "details.cache_read_input_tokens", "input_cached_tokens"}
PARTS |= {"cache_creation.input_tokens", "cache_creation_input_tokens", "cache_write_tokens"}
PARTS |= {"details.cache_write_tokens", "details.cache_creation_input_tokens"}
PARTS |= {"prompt_details.cache_read", "prompt_details.cache_write", "input_cache_creation"}
PARTS |= {"reasoning.output_tokens", "completion_details.reasoning", "completion_details.audio"}


def first(values: Json, keys: list[str]) -> str | int | None:
    return next((values[key] for key in keys if values.get(key)), None)


def kind_of(attributes: Json) -> str:
    for key, kinds in KINDS_BY_KEY.items():
        if attributes.get(key) in kinds:
            return kinds[attributes[key]]
    if first(attributes, ["gen_ai.tool.name", "gen_ai.tool.call.id"]):
        return "tool"
    return "generation" if first(attributes, MODELS) else OTHER


def usage_of(attributes: Json, scope: str) -> tuple[int, int]:
    """Returns input and output. A bucket that Langfuse does not know counts as more input."""
    if attributes.get("gen_ai.operation.name") in ("invoke_agent", "agent_step"):
        return 0, 0
    if "langfuse.observation.usage_details" in attributes:
        buckets = json.loads(attributes["langfuse.observation.usage_details"])
        output = sum(count for name, count in buckets.items() if "output" in name)
        return (buckets.get("total") or sum(buckets.values())) - output, output
    if scope == "genkit-tracer" and '"usage"' in attributes.get("genkit:output", ""):
        usage = json.loads(attributes["genkit:output"]).get("usage", {})
        return usage.get("inputTokens", 0), usage.get("totalTokens", 0) - usage.get(
            "inputTokens", 0
        )
    counts = {
        key.removeprefix(prefix): int(value)
        for key, value in attributes.items()
        for prefix in ("gen_ai.usage.", "llm.token_count.")
        if key.startswith(prefix) and key != "gen_ai.usage.cost" and str(value).isdigit()
    }
    output = int(first(counts, OUTPUT_COUNTS) or 0)
    known = PARTS.union(INPUT_COUNTS, OUTPUT_COUNTS, TOTALS)
    unknown = sum(count for name, count in counts.items() if name not in known and scope != "ai")
    total = first(counts, TOTALS) or int(first(counts, INPUT_COUNTS) or 0) + output + unknown
    return int(total) - output, output


class Langfuse(ThreadingHTTPServer):
    name = "langfuse"

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Receiver)
        self.traces: dict[str, dict[str, tuple[Span, str]]] = defaultdict(dict)

    def environment(self) -> dict[str, str]:
        return {"LANGFUSE_HOST": f"http://127.0.0.1:{self.server_port}", "LANGFUSE_AUTH": "made-up"}

    def read(self, trace_id: str) -> Shown:
        shown = Shown()
        for span_id, (span, scope) in list(self.traces[trace_id].items()):
            attributes = {
                each.key: getattr(each.value, each.value.WhichOneof("value") or "string_value")
                for each in span.attributes
            }
            places = [*attributes, *(event.name for event in span.events)]
            places += [each.key for event in span.events for each in event.attributes]
            shown.spans += 1
            session = first(attributes, SESSIONS)
            shown.sessions.add(None if session is None else str(session))
            input_tokens, output_tokens = usage_of(attributes, scope)
            if attributes.get("gen_ai.operation.name") != "embeddings":
                shown.input_tokens += input_tokens
                shown.output_tokens += output_tokens
            if kind_of(attributes) != OTHER:
                shown.kinds[span_id] = kind_of(attributes)
            if any(place.startswith(INPUTS) for place in places):
                shown.with_input.add(span_id)
            if any(place.startswith(OUTPUTS) for place in places):
                shown.with_output.add(span_id)
        return shown


class Receiver(BaseHTTPRequestHandler):
    server: Langfuse

    def do_POST(self) -> None:
        body = gzip.decompress(self.rfile.read(int(self.headers["Content-Length"])))
        for resource in ExportTraceServiceRequest.FromString(body).resource_spans:
            for scope in resource.scope_spans:
                for span in scope.spans:
                    trace = self.server.traces[span.trace_id.hex()]
                    trace[span.span_id.hex()] = (span, scope.scope.name)
        self.send_response(200)
        self.send_header("Content-Length", "0")
        self.end_headers()

    def log_message(self, format: str, *args: object) -> None:
        pass


@contextmanager
def start(folder: Path) -> Iterator[Langfuse]:
    with Langfuse() as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()
