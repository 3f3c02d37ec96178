"""The page that --report writes, as a browser shows and prints it."""

import csv
import hashlib
import io
import re
from pathlib import Path

import pytest
from selenium.webdriver.common.keys import Keys

from browsing import browsing
from samples import HUMAN
from support import ESSAY, as_lines, detect, licence, made_up_rows, run, write_rows

MARKUP = "<img src=x onerror=alert(1)>&amp;\"'<!--"
QUOTED = "The only true voyage would be not to visit strange lands, but to possess other eyes."
CODE = "int main(void) { return 0; }"
FILES = {
    "a10.txt": ESSAY,
    "a9.txt": HUMAN,
    "both.txt": f"é😀 {HUMAN}\n\n{ESSAY}\n\n{licence('Apache-2.0')[500:4000]}",
    "cited.md": f"{ESSAY}\n\n> {QUOTED}\n\n```\n{CODE}\n```\n",
    "note.txt": "Too short.",
}


@pytest.fixture(scope="module")
def browser():
    with browsing() as started:
        yield started


@pytest.fixture
def show(browser):
    """Writes a report, opens it, and returns the results of the same run."""

    def show(*args, **kwargs):
        results = detect("--report=report.html", *args, **kwargs)
        browser.resize(1200, 900)
        browser.get(Path("report.html").resolve().as_uri())
        return results

    yield show
    assert browser.complaints() == []


@pytest.fixture
def batch(show):
    for name, text in FILES.items():
        Path(name).write_text(text, encoding="utf-8")
    return {result["id"]: result for result in show(*FILES)}


def names(browser):
    return browser.texts("tbody th")


def signed(score):
    return f"{score:+.1f}".replace("-", "\N{MINUS SIGN}")


def test_a_report_changes_no_result(batch):
    assert list(batch.values()) == detect(*FILES)
    assert run("detect", "--format=html", "--threads=1", *FILES).out == (
        Path("report.html").read_text(encoding="utf-8")
    )


def test_the_table_holds_the_results(browser, batch):
    assert browser.texts("tbody .badge") == [
        *["Flagged", "Not flagged", "Flagged in part", "Flagged", "Not assessed"]
    ]
    assert browser.texts(".counts b") == ["2", "1", "1", "1"]
    both = batch["both.txt"]
    assert browser.texts("tr.mixed td")[1:] == [
        *[signed(both["score"]), f"{both['machine_fraction']:.0%}", "\N{EN DASH}"],
        f"{both['words']:,}",
    ]
    assert browser.texts("td.reason") == [batch["note.txt"]["reason"]]
    assert "a reason to ask, not proof" in browser.find(".caution").text
    assert "at least one false flag is about 1 in 250" in browser.find(".caution").text


def test_sorting_and_filtering(browser, batch):
    browser.press("Document")
    assert names(browser)[:2] == ["a9.txt", "a10.txt"]
    scored = [name for name in batch if name != "note.txt"]
    for falling in (True, False):
        browser.find("thead th:nth-child(3) button").send_keys(Keys.ENTER)
        assert names(browser)[-1] == "note.txt"
        assert [batch[name]["score"] for name in names(browser)[:-1]] == (
            sorted((batch[name]["score"] for name in scored), reverse=falling)
        )
    browser.find("[data-verdict=machine]").click()
    assert sorted(names(browser)) == ["a10.txt", "cited.md"]
    browser.find("[type=search]").send_keys("CIT")
    assert names(browser) == ["cited.md"]


def test_a_document_shows_its_text_and_its_grounds(browser, batch):
    browser.press("both.txt")
    shown = browser.wait("article").text
    text, result = FILES["both.txt"], batch["both.txt"]
    assert browser.texts("h2") == ["both.txt"]
    assert " ".join(browser.texts(".text p")).split() == text.split()
    (span,) = result["spans"]
    assert " ".join(browser.texts(".passage p")).split() == (
        text[span["start"] : span["end"]].split()
    )
    assert f"About {result['machine_fraction']:.0%} of this text" in shown
    assert f"wrong at {result['words']:,} words" in shown
    assert hashlib.sha256(Path("both.txt").read_bytes()).hexdigest() in shown
    assert result["model"] in shown
    phrases = browser.texts(".phrases li")
    assert len(set(phrases)) == 10
    assert all(phrase in " ".join(text.split()) for phrase in phrases)
    browser.visible(".passages button")[0].click()
    assert browser.switch_to.active_element == browser.visible(".passage")[0]
    browser.press("Next")
    browser.wait("#d4")
    browser.back()
    browser.wait("#d3")


def test_the_switch_shades_by_one_level(browser, batch):
    browser.press("a10.txt")
    browser.wait("#d1")
    script = "return [...document.querySelectorAll('#d1 [data-s]')].map(e => e.className || 's3')"
    at_first = browser.execute_script(script)
    assert browser.texts(".levels small")[1:] == [*map(signed, batch["a10.txt"]["levels"].values())]
    seen = {tuple(at_first)}
    for level in ["Word choice", "Grammar", "Sentence structure", "Meaning"]:
        browser.press(level)
        assert browser.texts(".levels [aria-pressed=true]")[0].startswith(level)
        seen.add(tuple(browser.execute_script(script)))
    assert len(seen) == 5
    browser.press("All evidence")
    assert browser.execute_script(script) == at_first
    assert at_first.count("s5") + at_first.count("s6") > at_first.count("s0") + at_first.count("s1")


def test_what_is_left_out_is_shown_with_its_share(browser, batch):
    share = f"{batch['cited.md']['omitted_fraction']:.0%}"
    assert share != "0%"
    assert browser.texts("tbody tr:nth-child(4) td")[3] == share
    browser.press("cited.md")
    assert f"{share} of the document was left out" in browser.wait(".verdict").text
    assert QUOTED in browser.find("#d4 .omitted.quotation").text
    assert CODE in browser.find("#d4 .omitted.code").text
    assert not browser.visible(".omitted span")


def test_the_scale_puts_each_class_on_its_side(browser, show, small_model):
    show("--model", small_model, stdin=as_lines(made_up_rows(2, seed=1)))
    for number, own in enumerate(["human", "machine"], 1):
        browser.execute_script(f"location.hash = 'd{number}'")
        browser.wait(f"#d{number}")
        score = browser.find(f"#d{number} line.score").rect["x"]
        bars = {
            side: browser.find(f"#d{number} .{side}-most").rect for side in ("human", "machine")
        }
        inside = [side for side, bar in bars.items() if 0 < score - bar["x"] < bar["width"]]
        assert inside == [own]
    assert "tried on only 200 human texts" in browser.texts(".rates")[0]


def test_the_stated_rate_is_the_one_asked_for(browser, show):
    show("--fpr=0.02", stdin=ESSAY)
    assert not browser.visible("table")
    assert "About 1 in 50 of" in browser.texts(".rates")[0]
    assert "a reason to ask, not proof" in browser.find(".verdict").text


def test_markup_stays_text_and_a_formula_too(browser, show):
    text = f"{MARKUP}</main></script></pre> {ESSAY}"
    rows = as_lines([{"id": MARKUP, "text": text}, {"id": "=1+1 é", "text": ESSAY}, {MARKUP: 1}])
    show(stdin=rows, status=1)
    assert names(browser)[0] == MARKUP
    downloaded = browser.download("Download CSV", "hld-results.csv").read_text("utf-8-sig")
    assert downloaded == run("detect", "--format=csv", stdin=rows, status=1).out
    assert [row[0] for row in csv.reader(io.StringIO(downloaded))][1:3] == [MARKUP, "'=1+1 é"]
    browser.press(MARKUP)
    browser.wait("#d1")
    assert " ".join(browser.texts(".text p")).split() == text.split()
    assert browser.execute_script("return document.images.length") == 0


@pytest.mark.usefixtures("batch")
def test_it_names_nothing_outside_itself():
    page = Path("report.html").read_text(encoding="utf-8")
    assert "default-src 'none'" in page
    assert not re.search(r"<\w[^>]* (src|href)=(?!#)|url\(|@import", page)


@pytest.mark.usefixtures("batch")
def test_each_document_prints_from_a_page_of_its_own(browser):
    pages = browser.printed_pages()
    assert all(name in pages[0] for name in FILES)
    assert [page.split()[0] for page in pages if page.split()[0] in FILES] == list(FILES)
    assert "Download" not in " ".join(pages)
    browser.find("[type=checkbox]").click()
    assert browser.printed_pages() == pages[:1]
    browser.press("note.txt")
    browser.wait("#d5")
    (page,) = browser.printed_pages()
    assert "Too short." in page


@pytest.mark.usefixtures("batch")
def test_it_fits_a_phone(browser):
    browser.resize(320, 640, phone=True)
    assert not browser.overflows(320)
    browser.press("both.txt")
    browser.wait("#d3")
    assert not browser.overflows(320)


def test_it_can_be_read_without_scripts(browser, show):
    browser.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": True})
    show(stdin=as_lines([{"text": ESSAY}] * 2))
    browser.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": False})
    assert len(browser.visible("table, article")) == 3
    assert not browser.visible(".control")


def test_a_huge_batch_keeps_its_flags_and_says_what_it_lacks():
    write_rows("rows.jsonl", [{"text": "Short."}] * 10_005 + [{"id": "last", "text": ESSAY}])
    done = run("detect", "--output=report.html", "rows.jsonl")
    page = Path("report.html").read_text(encoding="utf-8")
    assert "too large for one report" in done.err
    assert "<b>10,005</b>" in page
    assert "The table lists 10,001 documents" in page
    assert ">last</h2>" in page


def test_report_is_not_a_switch_that_costs_an_essay():
    Path("essay.txt").write_text(ESSAY)
    assert "report.html" in run("detect", "--report", "essay.txt", status=2).err
    assert Path("essay.txt").read_text() == ESSAY
