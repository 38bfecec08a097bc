"""Checks that real clients' scores reach their turns in the store, and a real Phoenix."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import phoenix_server
from check import gateway
from servers import fetch

HERE = Path(__file__).parent.resolve()
VENDORS = ["langfuse", "langsmith", "phoenix", "mlflow"]
QUERY = """query($id: String!) { getTraceByOtelId(traceId: $id) {
  traceAnnotations { name score label explanation }
  session { sessionAnnotations { name score label explanation } }
  spans(first: 100) { edges { node { spanAnnotations { name score label explanation } } } }
} }"""

# Each score is its name, its value or else its label, and its comment.
Scores = list[tuple[str, float | str, str | None]]


def wanted(vendor: str) -> Scores:
    of_session: Scores = [] if vendor == "mlflow" else [("session", "solved", None)]
    return [*of_session, ("step", 1.0, "why"), ("turn", 0.5, None)]


def in_store(url: str, vendor: str) -> Scores:
    turns = fetch(f"{url}/v1/agents/sessions/{vendor}/turns").get("data", [])
    return sorted(
        (score["name"], score.get("value", score.get("label")), score.get("comment"))
        for turn in turns
        for score in turn["turngate"]["scores"]
    )


def in_phoenix(url: str, trace_id: str) -> Scores:
    reply = fetch(url + "/graphql", {"query": QUERY, "variables": {"id": trace_id}})
    trace = reply["data"]["getTraceByOtelId"]
    if not trace:
        return []
    found = trace["traceAnnotations"] + (trace["session"] or {}).get("sessionAnnotations", [])
    for edge in trace["spans"]["edges"]:
        found += edge["node"]["spanAnnotations"]
    return sorted(
        (
            each["name"],
            each["label"] if each["score"] is None else each["score"],
            each["explanation"],
        )
        for each in found
    )


def arrives(where: str, vendor: str, read: Callable[[], Scores]) -> bool:
    deadline = time.monotonic() + 60
    while (got := read()) != wanted(vendor) and time.monotonic() < deadline:
        time.sleep(0.5)
    print(f"scores from {vendor}, in {where}: {'right' if got == wanted(vendor) else got}")
    return got == wanted(vendor)


def check(vendor: str, url: str, phoenix_url: str) -> bool:
    if not arrives("the store", vendor, lambda: in_store(url, vendor)):
        return False
    turn = fetch(f"{url}/v1/agents/sessions/{vendor}/turns")["data"][0]["turngate"]
    return arrives("Phoenix", vendor, lambda: in_phoenix(phoenix_url, turn["trace_id"]))


def main() -> int:
    with (
        tempfile.TemporaryDirectory() as scratch,
        phoenix_server.start(Path(scratch, "phoenix")) as phoenix,
        gateway(phoenix, "example", Path(scratch, "gateway")) as url,
    ):
        environment = {"PATH": os.environ["PATH"], "HOME": scratch, "DO_NOT_TRACK": "true"}
        for vendor in VENDORS:
            command = [HERE / ".venv-clients/bin/python", HERE / "score_clients.py", vendor, url]
            subprocess.run(list(map(str, command)), env=environment, cwd=scratch, check=True)
        results = [check(vendor, url, phoenix.url) for vendor in VENDORS]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
