"""What the jobs return: the structures of the command line's JSON, and runs that merge."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from datetime import timedelta
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, TypedDict

from crawlsieve import _native

Verdict = Literal["include", "follow-only", "exclude", "unknown"]
StrPath = str | os.PathLike[str]


class Rule(TypedDict):
    id: int
    source: str
    pattern: str
    action: Verdict


class CheckedRule(Rule):
    proof: Literal["live", "redundant", "shadowed", "dead", "undecided"]
    covered_by: list[int]
    action_differs: bool
    example: str | None
    reason: str | None
    fix: str | None
    condition: str | None
    kept_because: str | None


class Lint(TypedDict):
    code: str
    rule: int | None
    source: str
    message: str
    fix: str


class _Failures(TypedDict, total=False):
    failures: list[dict[str, Any]]


class Check(_Failures):
    rules: list[CheckedRule]
    lints: list[Lint]
    notes: list[str]


class Decision(TypedDict):
    verdict: Verdict
    rule: int | None
    cause: str


class _Optional(TypedDict, total=False):
    trail: list[dict[str, Any]]
    rewritings: list[dict[str, str]]


class Explanation(_Optional):
    url: str
    seen_as: str
    verdict: Verdict
    cause: str
    rule: int | None
    auth: str
    account: str | None
    matches: list[Rule]
    verdict_without_rule: Verdict | None


def options_json(**values: object) -> str:
    """Options as the library reads them, with times in seconds."""

    def plain(value: object) -> float | str:
        return value.total_seconds() if isinstance(value, timedelta) else str(value)

    return json.dumps(values, default=plain)


class Run(Mapping[str, Any]):
    """A finished audit, diff or plan. Its keys are those of the command line's JSON report."""

    def __init__(self, native: _native.Run) -> None:
        self._native = native

    @staticmethod
    def load(path: StrPath) -> Run:
        """Opens a saved run, from here or from the command line."""
        return Run.from_bytes(Path(path).read_bytes(), os.fspath(path))

    @staticmethod
    def from_bytes(saved: bytes, name: str = "the saved run") -> Run:
        return Run(_native.Run(name, saved))

    def to_bytes(self) -> bytes:
        return self._native.to_bytes()

    def save(self, path: StrPath) -> None:
        """Writes a file that `crawlsieve merge` reads."""
        self._native.save(path)

    def merged(self, others: Iterable[Run]) -> Run:
        """The run that one scan of all their inputs would give."""
        return Run(self._native.merged(other._native for other in others))

    def replanned(self, **settings: object) -> Run:
        """A plan with other settings of `Rules.plan`, and no new scan. The rest stay as they were."""
        return Run(self._native.replanned(options_json(**settings)))

    def check_hosts(self) -> None:
        """Raises `ValueError` if the rules are robots files and no URL is on any of their hosts.

        A job checks this itself, unless it was given `is_part=True`.
        """
        self._native.check_hosts()

    def report(
        self,
        format: Literal["text", "json", "csv", "markdown", "html"] = "text",
        *,
        all: bool = False,
    ) -> str:
        """The report. With `all`, it leaves out no rule, row or detail."""
        return self._native.report(format, all)

    @cached_property
    def _result(self) -> dict[str, Any]:
        result: dict[str, Any] = json.loads(self.report("json"))
        return result

    def __getitem__(self, key: str) -> Any:
        return self._result[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._result)

    def __len__(self) -> int:
        return len(self._result)

    def __str__(self) -> str:
        return self.report()

    def __reduce__(self) -> tuple[Any, ...]:
        return Run.from_bytes, (self.to_bytes(),)
