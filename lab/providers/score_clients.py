"""Sends a turn and scores to the gateway at argv[2], with the vendor's real client in argv[1]."""

import logging
import os
import sys
from logging.handlers import BufferingHandler
from uuid import UUID

VENDOR, URL = sys.argv[1:]


def with_langfuse() -> None:
    from langfuse import Langfuse, propagate_attributes

    client = Langfuse(public_key="pk", secret_key="sk", base_url=URL)
    assert client.auth_check()
    with (
        propagate_attributes(session_id=VENDOR),
        client.start_as_current_observation(as_type="agent", name="support") as agent,
    ):
        agent.score(name="step", value=1, data_type="BOOLEAN", comment="why")
        agent.score_trace(name="turn", value=0.5)
    client.create_score(name="session", value="solved", session_id=VENDOR)
    client.shutdown()


def with_langsmith() -> None:
    os.environ.update(
        LANGSMITH_ENDPOINT=URL,
        LANGSMITH_API_KEY="key",
        LANGSMITH_TRACING="true",
        LANGSMITH_TRACING_MODE="otel",
    )
    from langsmith import Client, trace
    from opentelemetry.trace import get_tracer

    client = Client()
    # LangSmith's spans carry no run id, but they join the trace of a span around them.
    with (
        get_tracer("app").start_as_current_span("request") as request,
        trace("support", metadata={"session_id": VENDOR}, client=client) as top,
        trace("answer", run_type="llm", client=client) as call,
    ):
        trace_id = UUID(int=request.get_span_context().trace_id)
    client.create_feedback(top.id, "turn", score=0.5, trace_id=trace_id)
    client.create_feedback(call.id, "step", score=True, comment="why", trace_id=trace_id)
    client.create_feedback(key="session", value="solved", thread_id=VENDOR, session_id=top.id)
    client.flush()


def send_turn() -> tuple[str, str]:
    """Returns the ids of the trace and its span."""
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import SimpleSpanProcessor

    provider = TracerProvider()
    provider.add_span_processor(SimpleSpanProcessor(OTLPSpanExporter(URL + "/v1/traces")))
    attributes = {"gen_ai.operation.name": "invoke_agent", "session.id": VENDOR}
    with provider.get_tracer("test").start_span("support", attributes=attributes) as span:
        ids = span.get_span_context()
    return f"{ids.trace_id:032x}", f"{ids.span_id:016x}"


def with_phoenix() -> None:
    from phoenix.client import Client

    trace_id, span_id = send_turn()
    client = Client(base_url=URL)
    for score in (0, 1):
        client.spans.add_span_annotation(
            span_id=span_id, annotation_name="step", score=score, explanation="why", sync=True
        )
    client.traces.add_trace_annotation(trace_id=trace_id, annotation_name="turn", score=0.5)
    client.sessions.add_session_annotation(
        session_id=VENDOR, annotation_name="session", label="solved"
    )


def with_mlflow() -> None:
    import mlflow

    trace_id, span_id = send_turn()
    mlflow.set_tracking_uri(URL)
    mlflow.log_feedback(trace_id="tr-" + trace_id, name="turn", value=0.5)
    mlflow.log_feedback(
        trace_id="tr-" + trace_id, span_id=span_id, name="step", value=True, rationale="why"
    )


SENDERS = {
    "langfuse": with_langfuse,
    "langsmith": with_langsmith,
    "phoenix": with_phoenix,
    "mlflow": with_mlflow,
}
errors = BufferingHandler(capacity=1000)
errors.setLevel(logging.ERROR)
logging.getLogger().addHandler(errors)
SENDERS[VENDOR]()
sys.exit("\n".join(record.getMessage() for record in errors.buffer) or 0)
