"""The served page, driven in Chromium."""

from pathlib import Path

import pytest
from selenium.webdriver import ActionChains
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.select import Select

from browsing import browsing
from office import docx, word_paragraph, zipped
from samples import HUMAN
from serving import TOKEN, serving, wait_for
from support import ESSAY, detect, run


@pytest.fixture(scope="module")
def browser():
    with browsing() as started:
        yield started


@pytest.fixture(scope="module")
def server(small_model):
    with serving("--model=en-fast", "--model", small_model, "--max-upload=1") as started:
        yield started


@pytest.fixture
def page(browser, server):
    browser.complaints()
    browser.resize(1200, 900)
    browser.get(server.url)
    browser.wait("#text")
    return browser


def paste(page, text):
    page.find("#text").click()
    page.execute_cdp_cmd("Input.insertText", {"text": text})


def drop(page, *paths):
    data = {"items": [], "files": [str(Path(p).resolve()) for p in paths], "dragOperationsMask": 1}
    for step in ["dragEnter", "dragOver", "drop"]:
        page.execute_cdp_cmd(
            "Input.dispatchDragEvent", {"type": step, "x": 600, "y": 250, "data": data}
        )


def test_pasting_and_switching_levels_by_keyboard(page, server):
    ActionChains(page).send_keys(Keys.TAB, Keys.TAB).perform()
    page.execute_cdp_cmd("Input.insertText", {"text": ESSAY})
    ActionChains(page).send_keys(Keys.TAB, Keys.ENTER).perform()
    assert "reads like the writing of a language model" in page.wait(".verdict").text
    assert " ".join(page.texts(".text p")).split() == ESSAY.split()
    before = page.find(".text").get_attribute("innerHTML")
    ActionChains(page).send_keys(*[Keys.TAB] * 5, Keys.SPACE).perform()
    assert page.texts(".levels [aria-pressed=true]")[0].startswith("Grammar")
    assert page.find(".text").get_attribute("innerHTML") != before
    page.back()
    assert page.wait("#text").get_attribute("value") == ESSAY
    loaded = page.execute_script("return performance.getEntriesByType('resource').map(e => e.name)")
    assert all(address.startswith(server.url) for address in loaded)
    assert page.complaints() == []


def test_dropping_sorting_and_downloading(page):
    Path("folder/inner").mkdir(parents=True)
    Path("folder/inner/essay.txt").write_text(ESSAY)
    Path("folder/.DS_Store").write_bytes(b"\0\0\0\1")
    Path("folder/~$essay.docx").write_bytes(b"\0\0\0\1")
    odd_name = '<b>"é".txt'
    Path(odd_name).write_text(HUMAN)
    Path("class.zip").write_bytes(zipped({"note.docx": docx(word_paragraph("Too short."))}))
    inputs = [odd_name, "class.zip", "folder"]
    drop(page, *inputs)
    page.wait("tbody tr")
    human, note, machine = (result["id"] for result in detect(*inputs))
    assert page.texts("tbody th") == [human, note, machine]
    page.press("Score")
    assert page.texts("tbody th") == [machine, human, note]
    table = page.download("Download CSV", "hld-results.csv").read_text("utf-8-sig")
    assert table == run("detect", "--format=csv", *inputs).out
    report = page.download("Download report", "hld-report.html").read_text("utf-8")
    assert report == run("detect", "--format=html", *inputs).out
    page.press(machine)
    assert page.wait("h2").text == machine
    assert page.complaints() == []


def test_the_settings_apply_to_the_next_check(page):
    Path("essay.txt").write_text(ESSAY)
    page.find("#files").send_keys(str(Path("essay.txt").resolve()))
    assert "en-fast@" in page.wait(".facts").text
    page.press("← New check")
    page.press("Settings")
    Select(page.find("[name=model]")).select_by_index(1)
    Select(page.find("[name=fpr]")).select_by_value("0.01")
    prompt = ESSAY.split("\n")[0]
    page.find("[name=ignore-text]").click()
    page.execute_cdp_cmd("Input.insertText", {"text": prompt})
    page.find("#files").send_keys(str(Path("essay.txt").resolve()))
    assert "custom@" in page.wait(".facts").text
    assert "1 in 100 of" in page.find(".rates").text
    assert prompt[:-1] in page.find(".omitted.ignored").text
    assert "% of the document was left out" in page.find(".verdict").text


def test_a_slow_check_shows_progress_and_can_be_cancelled(page):
    Path("long.txt").write_text(ESSAY * 600)
    page.set_network_conditions(latency=0, download_throughput=-1, upload_throughput=20_000)
    drop(page, "long.txt")
    wait_for(lambda: 0 < page.wait("#progress").get_property("value") < 1)
    page.press("Cancel")
    page.delete_network_conditions()
    assert not page.visible("#working, #problem")
    drop(page, "long.txt")
    page.wait(".verdict")


def test_problems_are_told_in_words(page):
    Path("huge.txt").write_bytes(b"a" * 1_500_000)
    drop(page, "huge.txt")
    assert "the limit is 1 MB" in page.wait("#problem").text
    page.press("Settings")
    page.find("[name=encoding]").send_keys("klingon")
    paste(page, ESSAY)
    page.press("Check this text")
    wait_for(lambda: "not a known encoding" in page.find("#problem").text)


def test_it_fits_a_phone(page):
    page.resize(320, 640, phone=True)
    page.press("Settings")
    assert not page.overflows(320)
    paste(page, ESSAY)
    page.press("Check this text")
    page.wait(".verdict")
    assert not page.overflows(320)


def test_it_asks_for_the_token_and_notices_a_server_that_has_gone(browser):
    Path("token").write_text(TOKEN)
    with serving("--token-file=token") as server:
        browser.get(server.url)
        browser.wait("#token").send_keys("wrong", Keys.ENTER)
        assert "not this server" in browser.wait("#problem").text
        browser.find("#token").clear()
        browser.find("#token").send_keys(TOKEN, Keys.ENTER)
        browser.wait("#text")
        paste(browser, ESSAY)
        browser.press("Check this text")
        browser.wait(".verdict")
    browser.press("← New check")
    browser.press("Check this text")
    assert "still running?" in browser.wait("#problem").text
