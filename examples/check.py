"""Runs the examples against a real gateway, and holds its session API to the scripted model's log.

Each example needs its environment installed first, as ./test does.
"""

import argparse
import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote
from urllib.request import ProxyHandler, build_opener

Json = dict[str, Any]
Check = tuple[str, object, object]  # What is compared, the gateway's value, and the right one.

HERE = Path(__file__).resolve().parent
JAR = Path(os.getenv("TURNGATE_JAR", HERE.parent / "gateway/target/turngate.jar"))
TURNS = 2
TOKENS = ["input_tokens", "output_tokens", "cached_tokens", "reasoning_tokens"]


@dataclass
class Example:
    command: list[str]
    mcp_label: str | None = None  # Where the SDK sends none, the gateway must not make one up.
    bare_argument: bool = False  # The SDK sends a tool's only argument without its name.


EXAMPLES = {
    "openai-agents": Example(["python", "agent.py"], mcp_label="forecasts"),
    "pydantic-ai": Example(["python", "agent.py"]),
    "google-adk": Example(["python", "agent.py"]),
    "langgraph": Example(["python", "agent.py"], bare_argument=True),
    "vercel-ai": Example(["node", "--import", "tsx", "agent.ts"]),
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="example", help="default: all")
    names = parser.parse_args().names or list(EXAMPLES)
    if unknown := set(names) - set(EXAMPLES):
        parser.error(f"no such example: {', '.join(unknown)}")

    results: Counter[bool] = Counter()
    with tempfile.TemporaryDirectory() as folder, gateway(Path(folder)) as (url, grpc):
        for name in names:
            try:
                calls = run(name, url, grpc, Path(folder))
                for what, got, want in check_session(name, url, calls):
                    results[got == want] += 1
                    if got == want:
                        print(f"ok    {name}: {what}")
                    else:
                        print(f"FAIL  {name}: {what}\n  got  {got!r}\n  want {want!r}")
            except (OSError, subprocess.SubprocessError) as error:
                results[False] += 1
                print(f"FAIL  {name}: {error}")
    print(f"{results[True]} passed, {results[False]} failed")
    return 1 if results[False] else 0


def check_session(name: str, url: str, calls: list[Json]) -> Iterator[Check]:
    expected = split_into_turns(calls)
    yield "turns that the model saw", len(expected), TURNS
    path = f"{url}/v1/agents/sessions/trip-{name}"
    wait_for(f"{TURNS} closed turns at {path}", lambda: len(get(f"{path}/traces")["data"]) >= TURNS)

    session = get(path)
    turns = get(f"{path}/turns?order=asc")["data"]
    spans = [s for trace in get(f"{path}/traces")["data"] for s in read_spans(trace["otlp"])]
    yield "turns", len(turns), TURNS
    yield "session's agent", session["agent"]["name"], calls[0]["agent"]
    yield "session's tokens", tokens(session), total(calls, TOKENS)

    for number, (turn, its_calls) in enumerate(zip(turns, expected, strict=False), start=1):
        its_spans = [s for s in spans if s["turn.id"] == turn["id"]]
        turn_url = f"{path}/turns/{quote(turn['id'], safe='')}"
        for checks in (
            check_turn(turn, its_spans, its_calls, EXAMPLES[name]),
            check_content(turn_url, its_spans, its_calls, EXAMPLES[name]),
        ):
            for what, got, want in checks:
                yield f"turn {number}: {what}", got, want


def check_turn(
    turn: Json, spans: list[Json], calls: list[Json], example: Example
) -> Iterator[Check]:
    root = calls[0]["agent"]
    names = list(dict.fromkeys(call["agent"] for call in calls))
    tool_calls = [(call["agent"], t["name"]) for call in calls for t in call["tool_calls"]]
    agents, generations, tools = (of_type(spans, t) for t in ("agent", "generation", "tool"))
    name_of = {agent["id"]: agent.get("agent.name") for agent in agents}

    yield "outcome", turn["turngate"]["outcome"], "completed"
    yield "tokens", tokens(turn), total(calls, TOKENS)
    yield (
        "counts of agents, generations and tools",
        [turn["turngate"][key] for key in ("agents", "generations", "tools")],
        [len(names), len(calls), len(tool_calls)],
    )
    yield (
        "agents and their parents",
        [
            (a.get("agent.name"), a["agent.type"], name_of.get(a.get("parent_agent.span_id")))
            for a in agents
        ],
        [(root, "root", None)] + [(name, "subagent", root) for name in names[1:]],
    )
    own = ["input_tokens", "output_tokens"]
    yield (
        "each agent's own tokens",
        {a.get("agent.name"): {key: a.get(f"usage.{key}") for key in own} for a in agents},
        {name: total([call for call in calls if call["agent"] == name], own) for name in names},
    )
    yield (
        "owners of generations",
        [generation.get("agent.name") for generation in generations],
        [call["agent"] for call in calls],
    )
    yield (
        "tools and their owners",
        [(tool.get("agent.name"), tool.get("tool.name")) for tool in tools],
        tool_calls,
    )
    yield (
        "MCP labels",
        [tool.get("mcp.server_label") for tool in tools],
        [example.mcp_label if name == "get_forecast" else None for _, name in tool_calls],
    )


def check_content(
    turn_url: str, spans: list[Json], calls: list[Json], example: Example
) -> Iterator[Check]:
    def contents(span_type: str) -> list[Json]:
        return [get(f"{turn_url}/spans/{s['id']}/content") for s in of_type(spans, span_type)]

    generations, tools = contents("generation"), contents("tool")
    arguments = [t["arguments"] for call in calls for t in call["tool_calls"]]
    yield (
        "the question ends each generation's user input",
        [texts(generation["input"], "user")[-1:] for generation in generations],
        [[call["question"]] for call in calls],
    )
    yield (
        "the answers are in the generations' output",
        ["".join(texts(generation["output"], "assistant")) for generation in generations],
        [call["answer"] or "" for call in calls],
    )
    yield (
        "tools' arguments",
        [parse(tool["arguments"]) for tool in tools],
        [next(iter(a.values())) for a in arguments] if example.bare_argument else arguments,
    )
    # SDKs wrap a result in their own ways, but each holds the forecast that the answer repeats.
    forecast = calls[-1]["answer"].split(": ")[-1]
    results = [tool["result"] or "" for tool in tools]
    yield (
        "tools' results",
        [forecast if forecast in result else result for result in results],
        [forecast] * len(arguments),
    )


def split_into_turns(calls: list[Json]) -> list[list[Json]]:
    """A turn ends when the agent that made the first call answers."""
    ends = [i + 1 for i, c in enumerate(calls) if c["answer"] and c["agent"] == calls[0]["agent"]]
    return [calls[start:end] for start, end in zip([0, *ends], ends, strict=False)]


def total(calls: list[Json], keys: list[str]) -> Json:
    return {key: sum(call["usage"][key] for call in calls) for key in keys}


def tokens(session_or_turn: Json) -> Json:
    return {key: session_or_turn["turngate"]["usage"][key] for key in TOKENS}


def read_spans(otlp: Json) -> Iterator[Json]:
    """Each span's id, start and added attributes, without their prefix."""
    for span in (s for r in otlp["resourceSpans"] for c in r["scopeSpans"] for s in c["spans"]):
        added = {
            a["key"].removeprefix("turngate."): int(value) if kind == "intValue" else value
            for a in span["attributes"]
            if a["key"].startswith("turngate.")
            for kind, value in a["value"].items()
        }
        yield {"id": span["spanId"], "start": int(span["startTimeUnixNano"]), **added}


def of_type(spans: list[Json], span_type: str) -> list[Json]:
    return sorted((s for s in spans if s["span.type"] == span_type), key=lambda s: s["start"])


def texts(messages: list[Json], role: str) -> list[str]:
    parts = [part for message in messages if message["role"] == role for part in message["parts"]]
    return [part["content"] for part in parts if part["type"] == "text"]


def parse(text: str | None) -> object:
    try:
        return json.loads(text or "null")
    except ValueError:
        return text


def run(name: str, url: str, grpc: str, scratch: Path) -> list[Json]:
    """Runs one example against a fresh scripted model, and returns the model's log."""
    (port,) = free_ports(1)
    # Nothing else is inherited, so no real key or tracing account of the caller's is used.
    env = {
        "PATH": f"{HERE / name / '.venv/bin'}{os.pathsep}{os.environ['PATH']}",
        "HOME": str(scratch),
        "TURNGATE_URL": url,
        "TURNGATE_GRPC": grpc,
        "OPENAI_BASE_URL": f"http://127.0.0.1:{port}/v1",
        "OPENAI_API_KEY": "none",
        "GOOGLE_GEMINI_BASE_URL": f"http://127.0.0.1:{port}",
        "GOOGLE_API_KEY": "none",
        "DO_NOT_TRACK": "1",
        "FASTMCP_CHECK_FOR_UPDATES": "off",
        "LANGSMITH_TRACING": "false",
    }
    log = scratch / f"{name}.jsonl"
    with server([sys.executable, str(HERE / "scripted_model.py"), "--port", str(port)], log, port):
        subprocess.run(EXAMPLES[name].command, cwd=HERE / name, env=env, timeout=120, check=True)
    return [json.loads(line) for line in log.read_text().splitlines()]


@contextmanager
def gateway(scratch: Path) -> Iterator[tuple[str, str]]:
    """Yields the gateway's URL and its gRPC address."""
    http, grpc = free_ports(2)
    protocols = {
        "http": {"endpoint": f"127.0.0.1:{http}"},
        "grpc": {"endpoint": f"127.0.0.1:{grpc}"},
    }
    settings = {
        "data_dir": str(scratch / "data"),
        "receivers": {"otlp": {"protocols": protocols}},
        "turns": {"grace": "300ms"},
    }
    config = scratch / "turngate.yaml"
    config.write_text(json.dumps(settings))
    command = ["java", "-jar", str(JAR), "serve", "--config", str(config)]
    with server(command, scratch / "turngate.log", http, grpc):
        yield f"http://127.0.0.1:{http}", f"127.0.0.1:{grpc}"


@contextmanager
def server(command: list[str], log: Path, *ports: int) -> Iterator[None]:
    def listening() -> bool:
        if process.poll() is not None:
            raise subprocess.CalledProcessError(process.returncode, command)
        for port in ports:
            socket.create_connection(("127.0.0.1", port)).close()
        return True

    with log.open("w") as output, subprocess.Popen(command, stdout=output) as process:
        try:
            wait_for(f"a server on ports {ports}", listening, seconds=60)
            yield
        finally:
            process.terminate()


def free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        held = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [s.getsockname()[1] for s in held]


def wait_for(what: str, condition: Callable[[], bool], seconds: float = 15) -> None:
    deadline, cause = time.monotonic() + seconds, ""
    while time.monotonic() < deadline:
        try:
            if condition():
                return
            cause = ""
        except OSError as error:
            cause = f" ({error})"
        time.sleep(0.1)
    raise TimeoutError(f"waited {seconds} s for {what}{cause}")


def get(url: str) -> Any:  # noqa: ANN401
    with build_opener(ProxyHandler({})).open(url, timeout=10) as response:
        return json.load(response)


if __name__ == "__main__":
    sys.exit(main())
