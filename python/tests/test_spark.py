import os
import sys

import pytest
from crawlsieve import Rules, spark
from pyspark import TaskContext
from pyspark.sql import SparkSession


@pytest.fixture(scope="module")
def session():
    """Two executors, each a process of its own, on the loopback address."""
    import pyspark

    os.environ.update(
        SPARK_LOCAL_IP="127.0.0.1", SPARK_HOME=pyspark.__path__[0], PYSPARK_PYTHON=sys.executable
    )
    os.environ.setdefault("SPARK_SCALA_VERSION", "2.13")
    builder = SparkSession.builder.master("local-cluster[2,1,1024]").config(
        "spark.ui.enabled", "false"
    )
    # No job starts until both executors are up.
    builder = builder.config("spark.cores.max", 2)
    builder = builder.config("spark.scheduler.minRegisteredResourcesRatio", 1)
    with builder.config("spark.driver.host", "127.0.0.1").getOrCreate() as session:
        yield session


def test_a_frame_gives_the_command_lines_counts_also_when_a_task_fails_once(
    session, news, cli, tmp_path
):
    old, new = news / "regex-urlfilter.txt", news / "proposed-regex-urlfilter.txt"
    rows = cli("classify", old, news / "crawl.log")
    (tmp_path / "urls").write_text("".join(url + "\n" for *_, url in rows))

    def fails_once(batches):
        task = TaskContext.get()
        (tmp_path / f"executor-{os.getppid()}").touch()
        yield from batches
        if task.partitionId() == 1 and task.attemptNumber() == 0:
            (tmp_path / "failed").touch()
            raise RuntimeError("lost after all its rows were passed on")

    frame = session.createDataFrame([(url,) for *_, url in rows], "url string").repartition(6)
    frame = frame.mapInArrow(fails_once, "url string")
    found = spark.classify(frame, Rules.load(old)).collect()
    assert sorted([row.verdict, str(row.rule or "-"), row.url] for row in found) == sorted(rows)
    assert (
        spark.audit(frame, Rules.load(old))["rules"]
        == cli("audit", old, tmp_path / "urls")["rules"]
    )
    assert (
        spark.diff(frame, Rules.load(old), Rules.load(new))["changes"]
        == cli("diff", old, new, tmp_path / "urls")["changes"]
    )
    assert (tmp_path / "failed").exists() and len(list(tmp_path.glob("executor-*"))) >= 2


def test_executors_read_log_files_themselves(session, news, cli, tmp_path):
    lines, rules = (
        (news / "crawl.log").read_text().splitlines(keepends=True),
        news / "regex-urlfilter.txt",
    )
    logs = [tmp_path / f"{part}.log" for part in range(3)]
    for part, log in enumerate(logs):
        log.write_text("".join(lines[part::3]))
    assert dict(spark.audit(logs, Rules.load(rules), hosts=True)) == cli(
        "audit", rules, *logs, "--hosts"
    )
    with pytest.raises(ValueError, match="twice"):
        spark.audit([logs[0], logs[0]], Rules.load(rules))


def test_only_the_whole_job_needs_the_host_of_a_robots_file(session, tmp_path):
    (tmp_path / "a.example.txt").write_text("User-agent: *\nDisallow: /\n")
    rules, logs = Rules.load(tmp_path / "a.example.txt"), [tmp_path / "a", tmp_path / "b"]
    for log in logs:
        log.write_text(f"http://{log.name}.example/\n")
    assert spark.audit(logs, rules)["verdicts"]["exclude"] == 1
    with pytest.raises(ValueError, match="no logged URL is on that host"):
        spark.audit(logs[1], rules)
