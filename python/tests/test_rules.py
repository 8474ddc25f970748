import gzip
import pickle

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from crawlsieve import Rules, Run

URLS = [
    "https://courier.example/",
    None,
    "no URL",
    "https://a/x.gif",
    "https://a/" + "x" * 3_000_000,
]
EXPECTED = {
    "verdict": ["include", None, None, "exclude", "exclude"],
    "rule": [11, None, None, 2, None],
}


@pytest.fixture
def rules(news):
    return Rules.load(news / "regex-urlfilter.txt")


@pytest.mark.parametrize(
    "column",
    [
        list,
        pa.array,
        lambda urls: pa.array(urls, pa.large_string()),
        lambda urls: pa.array(["x", *urls])[1:],
        lambda urls: pa.array(urls).dictionary_encode(),
        lambda urls: pa.chunked_array([urls[:1], urls[1:]]),
        pd.Series,
        pl.Series,
        lambda urls: duckdb.from_arrow(pa.table({"url": urls})),
    ],
)
def test_every_kind_of_column_is_classified(rules, column):
    assert rules.classify(column(URLS)).to_pydict() == EXPECTED


def test_results_equal_the_command_lines(rules, news, cli):
    old, new, log = (
        news / "regex-urlfilter.txt",
        news / "proposed-regex-urlfilter.txt",
        news / "crawl.log",
    )
    assert rules.check() == cli("check", old)
    assert rules.explain(URLS[0]) == cli("explain", old, URLS[0])["urls"][0]
    assert dict(rules.audit(log, status="2xx")) == cli("audit", old, log, "--status", "2xx")
    assert dict(rules.diff(Rules.load(new), [log])) == cli("diff", old, new, log)


def test_runs_merge_here_and_on_the_command_line(rules, cli, tmp_path):
    first, second = (
        rules.audit(urls=URLS[:1]),
        pickle.loads(pickle.dumps(rules)).audit(urls=URLS[3:], proofs=False),
    )
    first.merged([second]).save(tmp_path / "both.run")
    assert cli("merge", tmp_path / "both.run") == dict(Run.load(tmp_path / "both.run"))
    assert dict(first.merged([second])) == dict(rules.audit(urls=URLS[:1] + URLS[3:]))


def test_errors_name_their_cause(rules, tmp_path):
    with pytest.raises(FileNotFoundError):
        Rules.load(tmp_path / "missing")
    (tmp_path / "r.txt").write_text("+(\n")
    with pytest.raises(ValueError, match="r.txt:1: this group is never closed"):
        Rules.load(tmp_path / "r.txt")
    with pytest.raises(TypeError, match="strings or bytes"):
        rules.classify([1])
    with pytest.raises(ValueError, match="unknown field `sinse`"):
        rules.audit(sinse="2026-01-01")


def test_a_dialect_told_by_a_folder_survives_pickling(tmp_path):
    (tmp_path / "ignore_sets").mkdir()
    (tmp_path / "ignore_sets/forums").write_text("/login\\.php\n")
    rules = pickle.loads(pickle.dumps(Rules.load(tmp_path / "ignore_sets/forums")))
    assert rules.explain("http://a/login.php")["verdict"] == "exclude"


def test_keep_going_marks_the_run_as_incomplete(rules, tmp_path):
    (tmp_path / "good").write_text(URLS[0])
    (tmp_path / "cut.gz").write_bytes(gzip.compress(b"http://a/\n")[:-6])
    with pytest.raises(OSError, match="cut.gz"):
        rules.audit(tmp_path)
    read = rules.audit(tmp_path, keep_going=True)["input"]
    assert (read["urls"], read["incomplete"]) == (1, True)
