import json
import os
import pickle
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pyarrow.parquet as pq
import pytest
from crawlsieve import Rules


@pytest.fixture
def rules(news):
    return Rules.load(news / "regex-urlfilter.txt")


def test_decide_agrees_with_the_command_line_from_any_thread(rules, news, cli):
    rows = cli("classify", news / "regex-urlfilter.txt", news / "crawl.log")
    with ThreadPoolExecutor(3) as pool:
        decisions = list(pool.map(rules.decide, [url for _, _, url in rows]))
    assert [[one["verdict"], str(one["rule"] or "-")] for one in decisions] == [
        row[:2] for row in rows
    ]
    assert rules.decide("https://a/x.gif") == {"verdict": "exclude", "rule": 2, "cause": "rule"}
    assert rules.decide("no URL") is None


def test_decide_takes_a_hop_path(tmp_path):
    rule = '<bean class="org.archive.modules.deciderules.{}"/>'
    beans = rule.format("AcceptDecideRule") + rule.format("TooManyHopsDecideRule")
    (tmp_path / "job.cxml").write_text(
        '<beans><bean id="scope" class="org.archive.modules.deciderules.DecideRuleSequence">'
        f'<property name="rules"><list>{beans}</list></property></bean></beans>'
    )
    rules = Rules.load(tmp_path / "job.cxml")
    verdicts = [
        rules.decide("http://a/", hop_path=hops)["verdict"] for hops in (None, "L", "L" * 30)
    ]
    assert verdicts == ["unknown", "include", "exclude"]


def test_a_heritrix_job_takes_seeds_and_settings_and_travels_with_them(news, tmp_path):
    job = news.parent / "weekly"
    line = "https://library.town.example/ # redirect 1 from http://town-library.example/"
    assert Rules.load(job).added_seeds(job) == [line]
    (tmp_path / "more.txt").write_text("https://library.town.example/")
    rules = Rules.load(job, seeds=tmp_path / "more.txt", set={"hops.maxHops": "1"})
    for each in (rules, pickle.loads(pickle.dumps(rules))):
        url = "https://library.town.example/events"
        verdicts = [each.decide(url, hop_path=hops)["verdict"] for hops in ("L", "LL")]
        assert verdicts == ["include", "exclude"]
    trail = rules.explain("https://library.town.example/events", logs=job)["trail"]
    assert [step["hop_path"] for step in trail] == ["RL", "R", ""]


def test_plan_gives_the_command_lines_report(rules, news, cli):
    run = rules.plan(news / "crawl.log", delay=2, deadline=timedelta(minutes=1), bandwidth=1e6)
    options = ["--delay", "2s", "--deadline", "1m", "--bandwidth", "1MB"]
    assert dict(run) == cli("plan", news / "regex-urlfilter.txt", news / "crawl.log", *options)
    for wrong in ({"delay": -1}, {"bandwidth": 0}, {"connections": 0}, {"politeness": "wget"}):
        with pytest.raises(ValueError):
            rules.plan(news / "crawl.log", **wrong)


def test_prune_writes_a_copy_and_never_the_original(rules, news, tmp_path):
    removed = rules.prune(tmp_path / "regex-urlfilter.txt")
    shorter = Rules.load(tmp_path / "regex-urlfilter.txt")
    assert len(removed) == 4 and len(shorter.rules) == len(rules.rules) - 4
    assert rules.diff(shorter)["equivalent"] is True
    with pytest.raises(ValueError, match="is also an input"):
        shorter.prune(tmp_path / "regex-urlfilter.txt")


def test_logs_are_classified_into_a_file(rules, news, cli, tmp_path):
    read = rules.classify_logs(news / "crawl.log", tmp_path / "rows.tsv", only="exclude")
    rows = [row.split("\t") for row in (tmp_path / "rows.tsv").read_text().splitlines()]
    expected = cli(
        "classify", news / "regex-urlfilter.txt", news / "crawl.log", "--only", "exclude"
    )
    assert read["urls"] == 304 and rows == expected
    with pytest.raises(ValueError, match="is also an input"):
        rules.classify_logs(tmp_path / "rows.tsv", tmp_path / "rows.tsv")


def test_check_and_explain_come_in_every_format(rules):
    assert "error[shadowed]" in rules.check(format="text")
    assert json.loads(rules.check(format="sarif"))["version"] == "2.1.0"
    assert "verdict   exclude" in rules.explain("https://a/x.gif", format="text")
    with pytest.raises(ValueError):
        rules.check(format="html")


def test_ctrl_c_stops_a_scan_and_leaves_no_output(rules, tmp_path):
    # A job in the background starts with this signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    log = tmp_path / "endless"
    os.mkfifo(log)

    def write_for_ever():
        with open(log, "wb", buffering=0) as pipe, pytest.raises(BrokenPipeError):
            pipe.write(b"https://a/\n" * 100_000)
            os.kill(os.getpid(), signal.SIGINT)
            while True:
                pipe.write(b"https://a/\n" * 100_000)
                time.sleep(0.01)

    writer = threading.Thread(target=write_for_ever)
    writer.start()
    with pytest.raises(KeyboardInterrupt):
        rules.classify_logs(log, tmp_path / "rows.tsv")
    writer.join()
    assert os.listdir(tmp_path) == ["endless"]


def test_sharepoints_rules_are_repaired_and_scripted(tmp_path, news):
    farm = news.parent / "intranet"
    old = Rules.load(farm / "rules.csv", sources=farm / "sources.csv")
    old = pickle.loads(pickle.dumps(old))
    verdicts = [old.decide("https://other.example/?a", source_id=id)["verdict"] for id in (1, 3)]
    assert verdicts == ["include", "exclude"]
    assert len(old.fix(tmp_path / "fixed.csv")["repairs"]) == 3
    assert "-Priority 2" in old.powershell(Rules.load(tmp_path / "fixed.csv"))


def test_a_conf_folder_and_a_blocklist_survive_pickling(tmp_path):
    (tmp_path / "conf").mkdir()
    (tmp_path / "conf/nutch-site.xml").write_text("<configuration/>")
    (tmp_path / "conf/regex-urlfilter.txt").write_text("+^http://a.org/$\n")
    (tmp_path / "blocklist").write_text("a.org\n")
    conf = pickle.loads(pickle.dumps(Rules.load(tmp_path / "conf")))
    assert conf.explain("http://A.org:80")["rewritings"][0]["url"] == "http://a.org/"
    hosts = pickle.loads(pickle.dumps(Rules.load(tmp_path / "blocklist", list_match="exact-host")))
    verdicts = [hosts.decide(url)["verdict"] for url in ("http://a.org/", "http://b.a.org/")]
    assert verdicts == ["exclude", "include"]


def test_slices_rows_traps_and_replanning(news, cli, tmp_path):
    file, log = news.parent / "town/regex-urlfilter.txt", news.parent / "town/index.cdx"
    rules = Rules.load(file)
    words = ["--by", "host", "--top", "2", "--mime", "text/*", "--fail-on", "forbidden"]
    audit = rules.audit(log, by="host", top=2, mime="text/*", fail_on="forbidden")
    assert dict(audit) == cli("audit", file, log, *words)
    assert audit["failures"]
    assert rules.traps(log) == cli("traps", file, log)
    assert rules.traps(urls=["https://a/"])["traps"] == []
    plan = rules.plan(log, delay=9).replanned(delay=timedelta(seconds=2), growth=0.5)
    assert dict(plan) == cli("plan", file, log, "--delay", "2s", "--growth", "50%")
    assert "failures" not in rules.check(fail_on="undecided")
    assert rules.diff(rules, fail_on=["widening"])["failures"] == []

    rules.classify_logs(log, tmp_path / "rows", format="parquet", columns="all", only="exclude")
    row = pq.read_table(tmp_path / "rows").to_pylist()[0]
    assert (row["status"], row["time"].year, row["seed"]) == (200, 2026, None)
    assert row["warc"].endswith(".warc.gz")
