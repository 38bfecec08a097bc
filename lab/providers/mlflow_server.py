"""A real MLflow tracking server, read through its REST API."""

import base64
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from servers import fetch, free_port, serve
from shown import Shown

KINDS = {"AGENT": "agent", "LLM": "generation", "CHAT_MODEL": "generation", "TOOL": "tool"}


@dataclass
class Mlflow:
    url: str
    name: str = "mlflow"

    def environment(self) -> dict[str, str]:
        return {"MLFLOW_URL": self.url}

    def read(self, trace_id: str) -> Shown:
        path = f"/api/3.0/mlflow/traces/get?trace_id=tr-{trace_id}&allow_partial=true"
        trace = fetch(self.url + path).get("trace")
        if not trace:
            return Shown()
        metadata = trace["trace_info"].get("trace_metadata", {})
        usage = json.loads(metadata.get("mlflow.trace.tokenUsage", "{}"))
        shown = Shown(usage.get("input_tokens", 0), usage.get("output_tokens", 0))
        shown.sessions.add(metadata.get("mlflow.trace.session"))
        for span in trace.get("spans", []):
            shown.spans += 1
            span_id = base64.b64decode(span["span_id"]).hex()
            attributes = {each["key"]: each.get("value") for each in span["attributes"]}
            kind = (attributes.get("mlflow.spanType") or {}).get("string_value")
            if kind in KINDS:
                shown.kinds[span_id] = KINDS[kind]
            elif kind == "EMBEDDING":
                own = (attributes.get("mlflow.chat.tokenUsage") or {}).get("kvlist_value", {})
                counts = {each["key"]: each["value"] for each in own.get("values", [])}
                shown.input_tokens -= int(counts.get("input_tokens", {}).get("int_value", 0))
            if attributes.get("mlflow.spanInputs"):
                shown.with_input.add(span_id)
            if attributes.get("mlflow.spanOutputs"):
                shown.with_output.add(span_id)
        return shown


@contextmanager
def start(folder: Path) -> Iterator[Mlflow]:
    port = free_port()
    mlflow = Mlflow(f"http://127.0.0.1:{port}")
    variables = {
        "MLFLOW_DISABLE_TELEMETRY": "true",
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
        "MLFLOW_MODEL_CATALOG_URI": "",
        "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    }
    program = Path(__file__).parent.resolve() / ".venv-mlflow/bin/mlflow"
    command = [str(program), "server", "--host", "127.0.0.1", "--port", str(port), "--workers", "1"]
    command += ["--backend-store-uri", "sqlite:///mlflow.db"]
    with serve(command, folder, variables, mlflow.url + "/health"):
        yield mlflow
