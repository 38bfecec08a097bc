"""A stand-in for OpenAI's Chat Completions and Gemini's generateContent, without streaming.

The script is the same for every agent: given a question, call the one tool on offer; given that
tool's result, answer with it. Each call is logged to standard output as a line of JSON.
"""

import argparse
import itertools
import json
import re
from dataclasses import asdict, dataclass
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any

Json = dict[str, Any]
call_numbers = itertools.count(1)


@dataclass
class Call:
    number: int
    agent: str
    question: str
    usage: dict[str, int]  # Input includes cached tokens, and output includes reasoning tokens.
    tool_calls: list[Json]
    answer: str | None


def play(instructions: str, question: str, tool: str, parameter: str, result: str | None) -> Call:
    role = re.search(r"You are a (\w+) agent", instructions)
    if not role:
        raise ValueError("the instructions must say 'You are a ... agent'")
    agent, city, n = f"{role[1]}_agent", question.rstrip("?").split()[-1], next(call_numbers)
    # No two calls cost the same, so a token given to the wrong agent or turn shows in the sums.
    usage = {
        "input_tokens": 200 + 31 * n * n,
        "cached_tokens": 64 + n,
        "output_tokens": 40 + 7 * n * n,
        "reasoning_tokens": 8 + n,
    }
    if result is None:
        arguments = {parameter: city if parameter == "city" else f"Forecast for {city}"}
        call = Call(n, agent, question, usage, [{"name": tool, "arguments": arguments}], None)
    else:
        forecast = re.search(r"\w+, \d+ degrees", result)
        if not forecast:
            raise ValueError(f"the result of {tool} holds no forecast: {result}")
        call = Call(n, agent, question, usage, [], f"The {role[1]} desk says {city}: {forecast[0]}")
    print(json.dumps(asdict(call)), flush=True)
    return call


def chat_completion(request: Json) -> Json:
    def texts(*roles: str) -> list[str]:
        contents = [m["content"] for m in request["messages"] if m["role"] in roles]
        return [c if isinstance(c, str) else "".join(p["text"] for p in c) for c in contents]

    (tool,) = (t["function"] for t in request["tools"])
    call = play(
        instructions=" ".join(texts("system", "developer")),
        question=texts("user")[-1],
        tool=tool["name"],
        parameter=next(iter(tool["parameters"]["properties"])),
        result=texts("tool")[-1] if request["messages"][-1]["role"] == "tool" else None,
    )
    message: Json = {"role": "assistant", "content": call.answer}
    for c in call.tool_calls:
        function = {"name": c["name"], "arguments": json.dumps(c["arguments"])}
        message["tool_calls"] = [
            {"id": f"call_{call.number}", "type": "function", "function": function}
        ]
    finish_reason = "tool_calls" if call.tool_calls else "stop"
    return {
        "id": f"chatcmpl-{call.number}",
        "object": "chat.completion",
        "created": call.number,
        "model": request["model"],
        "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}],
        "usage": {
            "prompt_tokens": call.usage["input_tokens"],
            "completion_tokens": call.usage["output_tokens"],
            "total_tokens": call.usage["input_tokens"] + call.usage["output_tokens"],
            "prompt_tokens_details": {"cached_tokens": call.usage["cached_tokens"]},
            "completion_tokens_details": {"reasoning_tokens": call.usage["reasoning_tokens"]},
        },
    }


def generate_content(request: Json) -> Json:
    said = [p for c in request["contents"] if c["role"] == "user" for p in c["parts"]]
    (tool,) = (f for t in request["tools"] for f in t["functionDeclarations"])
    schema = next(value for key, value in tool.items() if key.startswith("parameters"))
    call = play(
        instructions=" ".join(p["text"] for p in request["systemInstruction"]["parts"]),
        question=[p["text"] for p in said if "text" in p][-1],
        tool=tool["name"],
        parameter=next(iter(schema["properties"])),
        result=json.dumps(said[-1]) if "functionResponse" in said[-1] else None,
    )
    parts: list[Json] = [
        {"functionCall": {"name": c["name"], "args": c["arguments"]}} for c in call.tool_calls
    ]
    content = {"role": "model", "parts": parts or [{"text": call.answer}]}
    return {
        "candidates": [{"content": content, "finishReason": "STOP"}],
        "usageMetadata": {
            "promptTokenCount": call.usage["input_tokens"],
            "cachedContentTokenCount": call.usage["cached_tokens"],
            # Gemini counts thoughts apart from the answer.
            "candidatesTokenCount": call.usage["output_tokens"] - call.usage["reasoning_tokens"],
            "thoughtsTokenCount": call.usage["reasoning_tokens"],
            "totalTokenCount": call.usage["input_tokens"] + call.usage["output_tokens"],
        },
    }


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        respond = generate_content if self.path.endswith(":generateContent") else chat_completion
        try:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            status, reply = 200, respond(request)
        except (LookupError, ValueError) as error:
            status, reply = 400, {"error": {"message": f"Not in the script: {error!r}"}}
        body = json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        """The line of JSON takes the place of an access log."""


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=8400)
    HTTPServer(("127.0.0.1", parser.parse_args().port), Handler).serve_forever()
