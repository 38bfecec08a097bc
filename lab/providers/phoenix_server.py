"""A real Phoenix, read through the GraphQL API that its own pages use."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from servers import fetch, free_port, serve
from shown import Shown

KINDS = {"agent": "agent", "llm": "generation", "tool": "tool"}
QUERY = """query($id: String!) { getTraceByOtelId(traceId: $id) {
  session { sessionId }
  spans(first: 1000) {
    edges { node { spanId spanKind tokenCountPrompt tokenCountCompletion attributes } }
  }
} }"""
# Phoenix's gRPC listener takes every interface and has no switch, so this starts it without one.
LAUNCH = """
from unittest.mock import AsyncMock
from phoenix.server.grpc_server import GrpcServer
from phoenix.server.main import main
GrpcServer.__aenter__ = AsyncMock()
main()
"""


@dataclass
class Phoenix:
    url: str
    name: str = "phoenix"

    def environment(self) -> dict[str, str]:
        return {"PHOENIX_URL": self.url}

    def read(self, trace_id: str) -> Shown:
        reply = fetch(self.url + "/graphql", {"query": QUERY, "variables": {"id": trace_id}})
        trace = reply["data"]["getTraceByOtelId"]
        shown = Shown()
        for edge in trace["spans"]["edges"] if trace else []:
            span = edge["node"]
            shown.spans += 1
            shown.sessions.add(trace["session"] and trace["session"]["sessionId"])
            shown.input_tokens += span["tokenCountPrompt"] or 0
            shown.output_tokens += span["tokenCountCompletion"] or 0
            if span["spanKind"] in KINDS:
                shown.kinds[span["spanId"]] = KINDS[span["spanKind"]]
            model_call = json.loads(span["attributes"]).get("llm", {})
            if model_call.get("input_messages"):
                shown.with_input.add(span["spanId"])
            if model_call.get("output_messages"):
                shown.with_output.add(span["spanId"])
        return shown


@contextmanager
def start(folder: Path) -> Iterator[Phoenix]:
    port = free_port()
    phoenix = Phoenix(f"http://127.0.0.1:{port}")
    variables = {
        "PHOENIX_HOST": "127.0.0.1",
        "PHOENIX_PORT": str(port),
        "PHOENIX_WORKING_DIR": str(folder),
        "PHOENIX_TELEMETRY_ENABLED": "false",
        "PHOENIX_ALLOW_EXTERNAL_RESOURCES": "false",
    }
    program = Path(__file__).parent.resolve() / ".venv-phoenix/bin/python"
    with serve([str(program), "-c", LAUNCH, "serve"], folder, variables, phoenix.url + "/healthz"):
        yield phoenix
