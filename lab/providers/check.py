"""Replays the recordings through the shipped examples, and checks what each provider shows."""

import argparse
import json
import re
import sys
import tempfile
import time
import urllib.parse
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path

import langfuse_model
import mlflow_server
import phoenix_server
from servers import call, fetch, free_port, serve
from shown import Json, Provider, Shown

ROOT = Path(__file__).resolve().parents[2]
STARTERS: dict[str, Callable[[Path], AbstractContextManager[Provider]]] = {
    "phoenix": phoenix_server.start,
    "mlflow": mlflow_server.start,
    "langfuse": langfuse_model.start,
}
# What each mode writes in the place of the example's `provider` line.
MODES = {"example": r"\g<0>", "unnamed": "", "as-sent": "normalize: false"}
ASPECTS = ["tokens", "sessions", "kinds", "messages"]
GROUPS = {"agents": "agent", "generations": "generation", "tools": "tool"}


@dataclass
class StoredTurn:
    """What the gateway's own store has of a trace. It says which calls have messages at all."""

    session: str
    spans: int
    figures: Json
    with_input: set[str]
    with_output: set[str]


@contextmanager
def gateway(provider: Provider, mode: str, folder: Path) -> Iterator[str]:
    example = (ROOT / "config" / f"{provider.name}.yaml").read_text()
    address = f"127.0.0.1:{free_port()}"
    config = folder.with_suffix(".yaml")
    config.write_text(
        re.sub(r"provider: \w+", MODES[mode], example)
        + f"receivers: {{otlp: {{protocols: {{http: {{endpoint: '{address}'}}}}}}}}\n"
        + "turns: {grace: 2s, idle_timeout: 4s}\n"
    )
    command = ["java", "-jar", str(ROOT / "gateway/target/turngate.jar"), "serve"]
    url = f"http://{address}"
    with serve(
        [*command, "--config", str(config)], folder, provider.environment(), url + "/metrics"
    ):
        yield url


def replay(url: str, cases: dict[Path, Json]) -> None:
    for folder, case in cases.items():
        for request in case["requests"]:
            body = (folder / request["file"]).read_bytes()
            call(url + request["path"], body, request["content_type"])
    busy = re.compile(r"^turngate_(turns_open|\w+_lag_bytes)(\{.*\})? [1-9]", re.MULTILINE)
    deadline = time.monotonic() + 300
    while busy.search(call(url + "/metrics").decode()):
        if time.monotonic() > deadline:
            raise SystemExit(f"the gateway did not deliver: {fetch(url + '/v1/admin/status')}")
        time.sleep(1)


def read_store(url: str) -> dict[str, StoredTurn]:
    stored = {}
    after = ""
    while page := fetch(f"{url}/v1/agents/sessions?after={after}")["data"]:
        for session in page:
            after = urllib.parse.quote(session["id"], safe="")
            turns = f"{url}/v1/agents/sessions/{after}/turns"
            for turn in fetch(turns + "?order=asc")["data"]:
                spans = f"{turns}/{urllib.parse.quote(turn['id'], safe='')}/spans"
                calls = {
                    step["span_id"]: fetch(f"{spans}/{step['span_id']}/content")
                    for step in fetch(spans)["data"]
                    if step["type"] == "generation"
                }
                stored[turn["turngate"]["trace_id"]] = StoredTurn(
                    session["id"],
                    turn["turngate"]["spans"],
                    turn["turngate"],
                    {span for span, content in calls.items() if content["input"]},
                    {span for span, content in calls.items() if content["output"]},
                )
    return stored


def read_whole(provider: Provider, trace_id: str, spans: int) -> Shown:
    """Phoenix answers before it stores, so this waits for the trace's spans."""
    deadline = time.monotonic() + 60
    while (shown := provider.read(trace_id)).spans < spans and time.monotonic() < deadline:
        time.sleep(0.5)
    return shown


def compare(case: Json, turn: Json, stored: StoredTurn, shown: Shown) -> Iterator[tuple[str, str]]:
    """Yields the aspect and a description of each difference."""
    # Where no span names a session, the store's stand-in leaves only with a turn that has its top.
    session = case["session_id"] or (None if None in shown.sessions else stored.session)
    checks = {
        "tokens": (
            (turn["input_tokens"] or 0, turn["output_tokens"] or 0),
            (shown.input_tokens, shown.output_tokens),
        ),
        "sessions": ({session}, shown.sessions),
        "kinds": (
            +Counter({kind: turn[group] for group, kind in GROUPS.items()}),
            Counter(shown.kinds.values()),
        ),
        "messages": (
            (set(), set()),
            (stored.with_input - shown.with_input, stored.with_output - shown.with_output),
        ),
    }
    for aspect, (wanted, got) in checks.items():
        if wanted != got:
            yield aspect, f"{aspect}: wanted {wanted}, got {got}"


def labelled(case: Json, stored: dict[str, StoredTurn]) -> Iterator[tuple[str, Json]]:
    """Yields the trace id and the labels of each turn with agent work, with counts for steps."""
    for turn in case["turns"]:
        if any(turn[group] for group in GROUPS):
            counts = {group: len(turn[group]) for group in GROUPS}
            yield turn["trace_id"].removeprefix("trace_"), turn | counts
    if "log_turns" in case:
        # The gateway makes up these trace ids, and the labels count only some kinds of step.
        made = [each for each in stored if stored[each].session == case["session_id"]]
        for trace_id, turn in zip(made, case["log_turns"], strict=True):
            yield trace_id, stored[trace_id].figures | turn


def differences(
    case: Json, stored: dict[str, StoredTurn], provider: Provider
) -> Iterator[tuple[str, str]]:
    for trace_id, turn in labelled(case, stored):
        shown = read_whole(provider, trace_id, stored[trace_id].spans)
        yield from compare(case, turn, stored[trace_id], shown)
    for trace_id in case.get("duplicate_traces", []):
        if tokens := read_whole(provider, trace_id, 1).input_tokens:
            yield "tokens", f"tokens: a repeated call adds {tokens}"


def rounds(cases: dict[Path, Json]) -> Iterator[dict[Path, Json]]:
    """Phoenix ignores a span id that it has in any trace, so cases that share one go apart."""
    seen: set[str] = set()
    now: dict[Path, Json] = {}
    later: dict[Path, Json] = {}
    for folder, case in cases.items():
        ids = {step["span_id"] for turn in case["turns"] for step in turn["agents"]}
        (later if ids & seen else now)[folder] = case
        seen |= ids
    yield now
    if later:
        yield from rounds(later)


def find_faults(name: str, mode: str, cases: dict[Path, Json]) -> dict[Path, set[str]]:
    with (
        tempfile.TemporaryDirectory() as scratch,
        STARTERS[name](Path(scratch, name)) as provider,
        gateway(provider, mode, Path(scratch, "gateway")) as url,
    ):
        replay(url, cases)
        stored = read_store(url)
        wrong: dict[Path, set[str]] = {folder: set() for folder in cases}
        for folder, case in cases.items():
            for aspect, fault in differences(case, stored, provider):
                wrong[folder].add(aspect)
                print(f"  {folder.name}: {fault}"[:300])
    return wrong


def check(name: str, mode: str, cases: dict[Path, Json]) -> bool:
    wrong: dict[Path, set[str]] = {}
    for some in rounds(cases) if name == "phoenix" else [cases]:
        wrong |= find_faults(name, mode, some)
    right = sum(not aspects for aspects in wrong.values())
    parts = [f"{each} {sum(each not in faults for faults in wrong.values())}" for each in ASPECTS]
    print(f"{name}, {mode}: {right} of {len(cases)} cases right ({', '.join(parts)})", flush=True)
    return right == len(cases)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--provider", choices=STARTERS, action="append", help="by default all")
    parser.add_argument("--mode", choices=MODES, action="append", help="by default example")
    parser.add_argument("cases", type=Path, nargs="*", help="by default gateway/recordings/*")
    options = parser.parse_args()
    folders = options.cases or sorted((ROOT / "gateway/recordings").glob("*/"))
    cases = {folder: json.loads((folder / "case.json").read_text()) for folder in folders}
    # These providers keep a trace in one session, so a trace of several cannot be right in them.
    cases = {folder: case for folder, case in cases.items() if "sessions" not in case}
    results = [
        check(name, mode, cases)
        for name in options.provider or STARTERS
        for mode in options.mode or ["example"]
    ]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
