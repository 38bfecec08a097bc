"""What a provider shows of one trace, and what every provider under test can do."""

from dataclasses import dataclass, field
from typing import Any, Protocol

Json = dict[str, Any]


@dataclass
class Shown:
    """`kinds` has agent, generation or tool for each span that is shown as one.

    The token counts leave out embeddings, as the labels do.
    """

    input_tokens: int = 0
    output_tokens: int = 0
    sessions: set[str | None] = field(default_factory=set)
    kinds: dict[str, str] = field(default_factory=dict)
    with_input: set[str] = field(default_factory=set)
    with_output: set[str] = field(default_factory=set)
    spans: int = 0


class Provider(Protocol):
    name: str

    def environment(self) -> dict[str, str]:
        """Returns the variables that point the shipped example at this provider."""

    def read(self, trace_id: str) -> Shown:
        """Returns no spans if the provider does not have the trace yet."""
