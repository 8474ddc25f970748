"""A compiled rule set, and the jobs that it can do."""

from __future__ import annotations

import json
import os
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, cast

import pyarrow as pa

from crawlsieve import _native
from crawlsieve.results import Check, Explanation, Rule, Run, StrPath

Logs = StrPath | Sequence[StrPath]


class Rules:
    """Made by `Rules.load`. Threads can share it, and it can be pickled for other machines."""

    def __init__(self, path: StrPath, options: str) -> None:
        self._native = _native.Rules(path, options)
        self._path, self._options = Path(path).absolute(), options
        self._files = [Path(os.path.abspath(file)) for file in self._native.files()]
        self._texts: dict[Path, bytes] | None = None

    @staticmethod
    def load(
        path: StrPath,
        *,
        dialect: str | None = None,
        agent: str | None = None,
        start: Sequence[str] = (),
        site: str | None = None,
        content_source: Literal["web", "sharepoint"] | None = None,
        complex_exclusion: Literal["all", "query-only"] | None = None,
        hop_path: str | None = None,
        java_whole_url: bool = False,
    ) -> Rules:
        """Reads a rule file. The options are the command line's; `site` is its `--base`."""
        options = {
            "dialect": dialect,
            "agent": agent,
            "start": [start] if isinstance(start, str) else list(start),
            "site": site,
            "content_source": content_source,
            "complex_exclusion": complex_exclusion,
            "hop_path": hop_path,
            "java_whole_url": java_whole_url,
        }
        return Rules(path, json.dumps(options))

    @property
    def rules(self) -> list[Rule]:
        """The rules in the order of their ids, which start at 1."""
        return cast(list[Rule], json.loads(self._native.book())["rules"])

    @property
    def notes(self) -> list[str]:
        """What was noticed in the rule file, such as lines that the crawler passes over."""
        return cast(list[str], json.loads(self._native.book())["notes"])

    def explain(self, url: str) -> Explanation:
        """Every rule that matches a URL, and which one wins."""
        return cast(Explanation, json.loads(self._native.explain(url)))

    def check(self) -> Check:
        """Each rule's proof for all URLs, and the lints."""
        return cast(Check, json.loads(self._native.check()))

    def classify(self, urls: object) -> pa.Table:
        """A `verdict` and a `rule` for each URL of a column; both are null for a malformed one."""
        return pa.table(self._native.classify(_column(urls)))

    def audit(
        self,
        logs: Logs = (),
        *,
        urls: object | None = None,
        proofs: bool = True,
        samples: int = 3,
        hosts: bool = False,
        threads: int = 0,
        keep_going: bool = False,
        is_part: bool = False,
        **log_options: Any,
    ) -> Run:
        """Counts what each rule does in log files, or in a column of `urls`."""
        scan = {"threads": threads, "keep_going": keep_going, "is_part": is_part}
        job = _job(logs, urls, log_options, proofs=proofs, samples=samples, hosts=hosts, **scan)
        return Run(self._native.audit(*job))

    def diff(
        self,
        new: Rules,
        logs: Logs = (),
        *,
        urls: object | None = None,
        proofs: bool = True,
        samples: int = 3,
        max_loss: float | None = None,
        must_keep: Logs = (),
        must_drop: Logs = (),
        threads: int = 0,
        keep_going: bool = False,
        is_part: bool = False,
        **log_options: Any,
    ) -> Run:
        """What changing these rules to `new` does. Failed gates are under `failures`."""
        gates = {"max_loss": max_loss, "must_keep": paths(must_keep), "must_drop": paths(must_drop)}
        scan = {"threads": threads, "keep_going": keep_going, "is_part": is_part}
        job = _job(logs, urls, log_options, proofs=proofs, samples=samples, **gates, **scan)
        return Run(self._native.diff(new._native, *job))

    def __reduce__(self) -> tuple[Any, ...]:
        if self._texts is None:
            self._texts = {file: file.read_bytes() for file in self._files if file.is_file()}
        # The name of a file's folder can tell its dialect, so that travels too.
        root = Path(os.path.commonpath([file.parent for file in self._files])).parent
        texts = {os.path.relpath(file, root): text for file, text in self._texts.items()}
        return _arrived, (
            self._native.fingerprint(),
            os.path.relpath(self._path, root),
            texts,
            self._options,
        )


_compiled: dict[tuple[str, str, str], Rules] = {}


def _arrived(fingerprint: str, name: str, texts: dict[str, bytes], options: str) -> Rules:
    """Compiles pickled rules, once in each process."""
    key = (fingerprint, name, options)
    if key not in _compiled:
        with tempfile.TemporaryDirectory() as folder:
            files = {Path(folder, file): text for file, text in texts.items()}
            for file, text in files.items():
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(text)
            rules = Rules(Path(folder, name), options)
        if rules._native.fingerprint() != fingerprint:
            raise ValueError(f"{name} has changed since it was loaded")
        rules._texts = files
        _compiled[key] = rules
    return _compiled[key]


def paths(logs: Logs) -> list[str]:
    return [os.fspath(log) for log in ([logs] if isinstance(logs, str | os.PathLike) else logs)]


def _column(urls: object) -> object:
    """Arrow data as it is, a table's only column, or a copy of any other sequence."""
    if isinstance(urls, str | bytes):
        raise TypeError("expected a column or list of URLs; `explain` takes a single one")
    if hasattr(urls, "columns"):
        table = pa.table(urls)
        if table.num_columns != 1:
            raise TypeError(f"expected one column of URLs, not {table.num_columns}")
        return table.column(0)
    if hasattr(urls, "__arrow_c_stream__"):
        return pa.chunked_array(urls)
    return pa.chunked_array([urls if isinstance(urls, pa.Array) else pa.array(urls)])


def _job(
    logs: Logs, urls: object | None, log_options: dict[str, Any], **rest: object
) -> tuple[str, object | None]:
    if urls is not None and paths(logs):
        raise TypeError("give either log files or `urls`, not both")
    if "status" in log_options:
        status = log_options["status"]
        log_options["status"] = (
            str(status).split(",")
            if isinstance(status, str | int)
            else [str(one) for one in status]
        )
    job = json.dumps({"paths": paths(logs), "logs": log_options, **rest}, default=str)
    return job, None if urls is None else _column(urls)
