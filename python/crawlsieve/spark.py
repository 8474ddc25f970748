"""crawlsieve on Spark: each partition gives a saved run, and the driver merges them.

Only a task's result counts, and Spark takes one result for each partition however often the task
was tried, so a retry cannot count twice. The rules travel with the job and compile once a worker.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.functions import col
from pyspark.sql.types import IntegerType, StringType, StructField, StructType

from crawlsieve.results import Run
from crawlsieve.rules import Logs, Rules, paths

__all__ = ["audit", "classify", "diff"]

# How many of a partition's URLs are scanned at a time.
_SCAN_ROWS = 2_000_000


def classify(frame: DataFrame, rules: Rules, column: str = "url", *, prefix: str = "") -> DataFrame:
    """Adds the columns `verdict` and `rule`, with `prefix` before their names."""
    added = [
        StructField(f"{prefix}verdict", StringType()),
        StructField(f"{prefix}rule", IntegerType()),
    ]
    names = [name.lower() for name in frame.columns]
    if column.lower() not in names:
        raise ValueError(f"there is no column {column}: choose one of {', '.join(frame.columns)}")
    if any(field.name.lower() in names for field in added):
        raise ValueError("the frame already has a verdict or rule column: give a `prefix`")

    def extend(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            verdicts, ids = rules.classify(batch.column(names.index(column.lower()))).columns
            batch = batch.append_column(added[0].name, verdicts.combine_chunks().cast(pa.string()))
            yield batch.append_column(added[1].name, ids.combine_chunks())

    return frame.mapInArrow(extend, StructType([*frame.schema.fields, *added]))


def audit(source: DataFrame | Logs, rules: Rules, column: str = "url", **options: Any) -> Run:
    """Audits a frame's column, or log files that every executor can open by their paths."""
    return _run(source, column, partial(Rules.audit, rules), options)


def diff(
    source: DataFrame | Logs, old: Rules, new: Rules, column: str = "url", **options: Any
) -> Run:
    """The same for a change of rules."""
    return _run(source, column, partial(Rules.diff, old, new), options)


def _run(
    source: DataFrame | Logs, column: str, job: Callable[..., Run], options: dict[str, Any]
) -> Run:
    # Proofs need no log, so the driver alone does them.
    proofs = job(**options)
    part = partial(job, **{"threads": 1, **options, "proofs": False, "is_part": True})
    total = proofs.merged(_parts(source, column, part))
    total.check_hosts()
    return total


def _parts(source: DataFrame | Logs, column: str, part: Callable[..., Run]) -> Iterable[Run]:
    if not isinstance(source, DataFrame):
        files = paths(source)
        logs = SparkSession.active().sparkContext.parallelize(files, max(len(files), 1))
        return logs.map(part).collect()

    def scan(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        run = part().merged(part(urls=urls) for urls in _gathered(batches))
        yield pa.record_batch([pa.array([run.to_bytes()])], names=["run"])

    rows = source.select(col(column)).mapInArrow(scan, "run binary").collect()
    return (Run.from_bytes(bytes(row.run)) for row in rows)


def _gathered(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.ChunkedArray]:
    chunks, rows = [], 0
    for batch in batches:
        chunks.append(batch.column(0))
        rows += batch.num_rows
        if rows >= _SCAN_ROWS:
            yield pa.chunked_array(chunks)
            chunks, rows = [], 0
    if chunks:
        yield pa.chunked_array(chunks)
