"""The same rules in crawlsieve, DuckDB and Spark SQL, on one thread: engines.py RULES LIST [ROWS].

RULES is a Nutch file without scopes, and LIST has one URL a line. The others get the rules as a
CASE WHEN of regexes, and fewer rows. Each must give every rule the same number of wins.
"""

import itertools
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

import duckdb
import pyarrow as pa
from crawlsieve import Rules
from pyspark.sql import SparkSession
from pyspark.sql import functions as sql

PEER_ROWS = 50_000


def timed(name: str, rows: int, run: Callable[[], Any]) -> Any:
    start = time.perf_counter()
    result = run()
    print(f"{name:12}{rows / (time.perf_counter() - start) / 1e6:8.3f} million URLs a second")
    return result


def main(rule_file: str, log: str, rows: str = "10000000") -> None:
    rules = Rules.load(rule_file)
    with open(log) as lines:
        urls = pa.array([line.rstrip("\n") for line in itertools.islice(lines, int(rows))])
    verdicts = timed("crawlsieve", len(urls), lambda: rules.classify(urls))
    few = pa.table({"url": urls[:PEER_ROWS]})

    def verify(name: str, wins: Iterable[Any]) -> None:
        if dict(wins) != Counter(verdicts["rule"][:PEER_ROWS].to_pylist()):
            sys.exit(f"{name} disagrees")

    patterns = [(rule["id"], rule["pattern"]) for rule in rules.rules]
    quoted = [(number, pattern.replace("'", "''")) for number, pattern in patterns]
    cases = " ".join(f"WHEN regexp_matches(url, '{text}') THEN {number}" for number, text in quoted)
    database = duckdb.connect(config={"threads": 1})
    database.register("urls", few)
    query = f"SELECT CASE {cases} END AS rule, count(*) FROM urls GROUP BY rule"
    verify("DuckDB", timed("DuckDB", len(few), lambda: database.sql(query).fetchall()))

    builder = SparkSession.builder.master("local[1]").config("spark.driver.host", "127.0.0.1")
    session = (
        builder.config("spark.ui.enabled", "false")
        .config("spark.sql.shuffle.partitions", 1)
        .getOrCreate()
    )
    frame = session.createDataFrame(few.to_pandas()).coalesce(1).cache()
    frame.count()
    rule = sql.when(sql.lit(False), 0)
    for number, pattern in patterns:
        rule = rule.when(sql.col("url").rlike(pattern), number)
    frame.limit(2000).groupBy(rule).count().collect()
    verify("Spark SQL", timed("Spark SQL", len(few), frame.groupBy(rule).count().collect))


if __name__ == "__main__":
    main(*sys.argv[1:])
