"""A compiled rule set, and the jobs that it can do."""

from __future__ import annotations

import atexit
import json
import os
import tempfile
from collections.abc import Callable, Mapping, Sequence
from datetime import timedelta
from pathlib import Path
from typing import Any, Literal, cast, overload

import pyarrow as pa

from crawlsieve import _native
from crawlsieve.results import (
    Check,
    Decision,
    Explanation,
    Rule,
    Run,
    StrPath,
    Verdict,
    options_json,
)

Logs = StrPath | Sequence[StrPath]
Seconds = float | timedelta
Words = str | Sequence[str]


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
        sources: StrPath | None = None,
        impact_rules: StrPath | None = None,
        hop_path: str | None = None,
        java_whole_url: bool = False,
        list_match: Literal["subdomains", "exact-host", "datatrove"] | None = None,
        set: Mapping[str, str] | None = None,
        seeds: Logs = (),
        treat: Mapping[str, str] | None = None,
    ) -> Rules:
        """Reads a rule file or a job. The options are the command line's; `site` is `--base`."""
        options = {
            "dialect": dialect,
            "agent": agent,
            "start": _words(start),
            "site": site,
            "content_source": content_source,
            "complex_exclusion": complex_exclusion,
            "sources": sources and os.path.abspath(sources),
            "impact_rules": impact_rules and os.path.abspath(impact_rules),
            "hop_path": hop_path,
            "java_whole_url": java_whole_url,
            "list_match": list_match,
            "set": {key: str(value) for key, value in (set or {}).items()},
            "seeds": [os.path.abspath(file) for file in paths(seeds)],
            "treat": dict(treat or {}),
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

    def decide(
        self,
        url: str,
        *,
        hop_path: str | None = None,
        referrer: str | None = None,
        seed: str | None = None,
        content_type: str | None = None,
        annotations: str | None = None,
        source_id: int | None = None,
    ) -> Decision | None:
        """What the rules say of one URL, or `None` if the text is no URL."""
        source = None if source_id is None else str(source_id)
        facts = (hop_path, referrer, seed, content_type, annotations, source)
        decision = self._native.decide(url, facts)
        if decision is None:
            return None
        verdict, rule, cause = decision
        return {"verdict": verdict, "rule": rule, "cause": cause}

    @overload
    def explain(self, url: str, *, logs: Logs = ()) -> Explanation: ...
    @overload
    def explain(self, url: str, *, logs: Logs = (), format: Literal["text", "json"]) -> str: ...
    def explain(self, url: str, *, logs: Logs = (), format: str | None = None) -> Explanation | str:
        """Every rule that matches a URL, and which one wins. With a `format`, that report.

        With `logs`, it uses the URL's own record, and gives the `trail` of referrers to its seed.
        """
        report = self._native.explain(url, paths(logs), format or "json")
        return report if format else cast(Explanation, json.loads(report)["urls"][0])

    @overload
    def check(self, *, fail_on: Words = ()) -> Check: ...
    @overload
    def check(self, *, format: Literal["text", "json", "sarif"], fail_on: Words = ()) -> str: ...
    def check(self, *, format: str | None = None, fail_on: Words = ()) -> Check | str:
        """Each rule's proof for all URLs, and the lints. With a `format`, that report.

        If a gate of `fail_on` fails, the result has `failures`.
        """
        report = self._native.check(format or "json", json.dumps(_words(fail_on)))
        return report if format else cast(Check, json.loads(report))

    def prune(self, output: StrPath) -> list[int]:
        """Writes the rule file without the rules that can go, and returns their ids.

        The copy is proved equivalent, under any `condition` that `check` gives for those rules.
        """
        return self._native.prune(output)

    def fix(self, output: StrPath) -> dict[str, Any]:
        """Writes SharePoint's rules with their mistakes repaired.

        It returns the `repairs`, the mistakes that are `left`, and the `diff` of the two files.
        """
        return cast(dict[str, Any], json.loads(self._native.fix(output)))

    def powershell(self, new: Rules) -> str:
        """The script that turns these rules into `new` on a SharePoint farm."""
        return self._native.script(new._native)

    def added_seeds(self, logs: Logs) -> list[str]:
        """The redirects from seeds in a Heritrix crawl, as lines for a file of `seeds`."""
        return self._native.added_seeds(paths(logs))

    def classify(self, urls: object) -> pa.Table:
        """A `verdict` and a `rule` for each URL of a column; both are null for a malformed one."""
        return pa.table(self._native.classify(_column(urls)))

    def classify_logs(
        self,
        logs: Logs,
        output: StrPath,
        *,
        format: Literal["tsv", "csv", "jsonl", "lines", "parquet"] = "tsv",
        columns: Words | None = None,
        only: Verdict | Sequence[Verdict] = (),
        threads: int = 0,
        keep_going: bool = False,
        **log_options: Any,
    ) -> dict[str, Any]:
        """Writes a row for each URL of log files, whole or not at all, and says what was read.

        `columns` is "all", or a list of those that the command line has.
        """
        scan, _ = _scan(logs, None, log_options, threads, keep_going, is_part=False)
        verdicts = json.dumps(_words(only))
        names = columns if columns is None or columns == "all" else _words(columns)
        accounts = self._native.classify_logs(scan, output, format, verdicts, json.dumps(names))
        return cast(dict[str, Any], json.loads(accounts))

    def audit(
        self,
        logs: Logs = (),
        *,
        urls: object | None = None,
        proofs: bool = True,
        samples: int = 3,
        hosts: bool = False,
        by: Literal["host", "domain", "mime", "status", "day", "seed", "visitor"] | None = None,
        top: int | None = None,
        fail_on: Words = (),
        hashes: bool = False,
        threads: int = 0,
        keep_going: bool = False,
        is_part: bool = False,
        **log_options: Any,
    ) -> Run:
        """Counts what each rule does in log files, or in a column of `urls`."""
        scan = _scan(logs, urls, log_options, threads, keep_going, is_part)
        audit = options_json(
            proofs=proofs,
            samples=samples,
            hosts=hosts,
            by=by,
            top=top,
            fail_on=_words(fail_on),
            hashes=hashes,
        )
        return Run(self._native.audit(*scan, audit))

    def plan(
        self,
        logs: Logs = (),
        *,
        urls: object | None = None,
        delay: Seconds | None = None,
        politeness: Literal["heritrix", "nutch", "sharepoint"] | None = None,
        fetch_time: Seconds | None = None,
        connections: int | None = None,
        per_host: int | None = None,
        bandwidth: float | None = None,
        deadline: Seconds | None = None,
        growth: float | None = None,
        storage: int | None = None,
        threads: int = 0,
        keep_going: bool = False,
        is_part: bool = False,
        **log_options: Any,
    ) -> Run:
        """Sizes a re-crawl of the logged URLs. The `bandwidth` is in bytes a second.

        The `growth` is a share such as 0.15, and the `storage` is in bytes.
        """
        scan = _scan(logs, urls, log_options, threads, keep_going, is_part)
        plan = options_json(
            delay=delay,
            politeness=politeness,
            fetch_time=fetch_time,
            connections=connections,
            per_host=per_host,
            bandwidth=bandwidth,
            deadline=deadline,
            growth=growth,
            storage=storage and int(storage),
        )
        return Run(self._native.plan(*scan, plan))

    @overload
    def traps(self, logs: Logs = (), *, format: None = None, **options: Any) -> dict[str, Any]: ...
    @overload
    def traps(self, logs: Logs = (), *, format: str, **options: Any) -> str: ...
    def traps(
        self,
        logs: Logs = (),
        *,
        format: str | None = None,
        urls: object | None = None,
        threads: int = 0,
        keep_going: bool = False,
        **log_options: Any,
    ) -> dict[str, Any] | str:
        """The traps among the URLs that the rules let in. With a `format`, that report."""
        scan = _scan(logs, urls, log_options, threads, keep_going, is_part=False)
        report = self._native.traps(*scan, format or "json")
        return report if format else cast(dict[str, Any], json.loads(report))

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
        fail_on: Words = (),
        threads: int = 0,
        keep_going: bool = False,
        is_part: bool = False,
        **log_options: Any,
    ) -> Run:
        """What changing these rules to `new` does. Failed gates are under `failures`."""
        scan = _scan(logs, urls, log_options, threads, keep_going, is_part)
        diff = options_json(
            proofs=proofs,
            samples=samples,
            max_loss=max_loss,
            must_keep=paths(must_keep),
            must_drop=paths(must_drop),
            fail_on=_words(fail_on),
        )
        return Run(self._native.diff(new._native, *scan, diff))

    def __reduce__(self) -> tuple[Any, ...]:
        if self._texts is None:
            self._texts = {file: file.read_bytes() for file in self._files if file.is_file()}
        # The name of a file's folder can tell its dialect, so that travels too.
        root = Path(os.path.commonpath([file.parent for file in self._files])).parent
        texts = {os.path.relpath(file, root): text for file, text in self._texts.items()}
        options = _with_files(self._options, lambda file: os.path.relpath(file, root))
        name = os.path.relpath(self._path, root)
        return _arrived, (self._native.fingerprint(), name, texts, options)


_compiled: dict[tuple[str, str, str], Rules] = {}


def _arrived(fingerprint: str, name: str, texts: dict[str, bytes], options: str) -> Rules:
    """Compiles pickled rules, once in each process."""
    key = (fingerprint, name, options)
    if key not in _compiled:
        copy = tempfile.TemporaryDirectory()
        files = {Path(copy.name, file): text for file, text in texts.items()}
        for file, text in files.items():
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(text)
        local = _with_files(options, lambda file: os.path.join(copy.name, file))
        rules = Rules(Path(copy.name, name), local)
        # Some jobs read the files again, so the copy stays until the process ends.
        atexit.register(copy.cleanup)
        if rules._native.fingerprint() != fingerprint:
            raise ValueError(f"{name} has changed since it was loaded")
        rules._texts = files
        _compiled[key] = rules
    return _compiled[key]


def _with_files(options: str, move: Callable[[str], str]) -> str:
    """The options with another path for each file that they name."""
    moved = json.loads(options)
    moved["seeds"] = [move(file) for file in moved["seeds"]]
    for name in ("sources", "impact_rules"):
        moved[name] = moved[name] and move(moved[name])
    return json.dumps(moved)


def paths(logs: Logs) -> list[str]:
    return [os.fspath(log) for log in ([logs] if isinstance(logs, str | os.PathLike) else logs)]


def _column(urls: object) -> object:
    """Arrow data as it is, a table's only column, or a copy of any other sequence."""
    if isinstance(urls, str | bytes):
        raise TypeError("expected a column or list of URLs; `decide` takes a single one")
    if hasattr(urls, "columns"):
        table = pa.table(urls)
        if table.num_columns != 1:
            raise TypeError(f"expected one column of URLs, not {table.num_columns}")
        return table.column(0)
    if hasattr(urls, "__arrow_c_stream__"):
        return pa.chunked_array(urls)
    return pa.chunked_array([urls if isinstance(urls, pa.Array) else pa.array(urls)])


def _words(words: Words) -> list[str]:
    """One word or several, for an option that can be repeated."""
    return [words] if isinstance(words, str) else list(words)


def _scan(
    logs: Logs,
    urls: object | None,
    log_options: dict[str, Any],
    threads: int,
    keep_going: bool,
    is_part: bool,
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
    for name in {"domain", "mime", "seed"} & log_options.keys():
        log_options[name] = _words(log_options[name])
    scan = options_json(
        paths=paths(logs), logs=log_options, threads=threads, keep_going=keep_going, is_part=is_part
    )
    return scan, None if urls is None else _column(urls)
