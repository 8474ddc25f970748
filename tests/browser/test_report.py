"""The HTML report in Chromium: it sorts, filters and opens rows, and users' markup stays text."""

import os
import shutil
import subprocess
from pathlib import Path

from playwright.sync_api import sync_playwright

PROGRAM = os.environ.get("CRAWLSIEVE", Path(__file__).parents[2] / "target/debug/crawlsieve")
MARKUP = "<img/src=x/onerror=document.title='owned'></script>"


def test_the_rule_table(tmp_path):
    rules, report = tmp_path / "regex-urlfilter.txt", tmp_path / "report.html"
    rules.write_text(f"-{MARKUP}\n" + "".join(f"-/page{n}$\n" for n in range(10_000)) + "+.\n")
    urls = [f"http://h/{MARKUP}", *["http://h/page9876"] * 30, *["http://h/page5"] * 4]
    command = [PROGRAM, "audit", rules, "--no-proofs", "--format", "html", "-o", report]
    subprocess.run(command, input="\n".join(urls), text=True, check=True)

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page, requests = browser.new_page(), []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(report.as_uri())
        section = page.locator("section", has=page.get_by_role("heading", name="Rules", exact=True))
        rows = section.locator("tbody")

        assert rows.first.locator("dl").is_hidden()
        rows.first.locator("tr").first.click()
        assert f"http://h/{MARKUP}" in rows.first.locator("dl").inner_text()
        assert rows.first.locator("code").inner_text() == MARKUP

        section.get_by_role("button", name="wins").click()
        assert [rows.nth(n).locator("code").inner_text() for n in (0, 1)] == [
            "/page9876$",
            "/page5$",
        ]
        section.get_by_role("searchbox").fill("PAGE777")
        assert rows.count() == 11

        assert page.locator("img").count() == 0 and page.title() != "owned"
        assert requests == [report.as_uri()]
