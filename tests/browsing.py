"""Headless Chromium, for the tests of the report and the served page."""

import base64
import contextlib
import shutil
import subprocess
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

from serving import wait_for


class Browser(webdriver.Chrome):
    def find(self, selector):
        return self.find_element(By.CSS_SELECTOR, selector)

    def visible(self, selector):
        """Those that the reader can see."""
        script = "return [...document.querySelectorAll(arguments[0])]"
        return self.execute_script(script + ".filter(e => e.checkVisibility())", selector)

    def texts(self, selector):
        return [element.text for element in self.visible(selector)]

    def wait(self, selector):
        return wait_for(lambda: self.visible(selector))[0]

    def press(self, words):
        """Clicks the button or link that starts with them."""
        script = "return arguments[0].find(e => e.innerText.startsWith(arguments[1]))"
        self.execute_script(script, self.visible("a, button, summary"), words).click()

    def download(self, words, name):
        folder = {"behavior": "allow", "downloadPath": str(Path.cwd())}
        self.execute_cdp_cmd("Browser.setDownloadBehavior", folder)
        self.press(words)
        wait_for(lambda: Path(name).exists() and Path(name).stat().st_size)
        return Path(name).resolve()

    def resize(self, width, height, *, phone=False):
        metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": phone}
        self.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)

    def overflows(self, width):
        return self.execute_script("return document.documentElement.scrollWidth") > width

    def printed(self):
        return base64.b64decode(self.execute_cdp_cmd("Page.printToPDF", {})["data"])

    def printed_pages(self):
        text = subprocess.check_output(["pdftotext", "-", "-"], input=self.printed()).decode()
        return [" ".join(page.split()) for page in text.split("\f")[:-1]]

    def complaints(self):
        """Scripts' errors, and whatever the security policy blocked, since the last call."""
        return [entry["message"] for entry in self.get_log("browser")]


@contextlib.contextmanager
def browsing():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    options.set_capability("goog:loggingPrefs", {"browser": "WARNING"})
    # Containers lack what the sandbox needs, and these pages are the tests' own.
    for flag in ["--headless", "--no-sandbox", "--disable-dev-shm-usage", "--disable-gpu"]:
        options.add_argument(flag)
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    with Browser(options=options, service=Service(shutil.which("chromedriver"))) as browser:
        browser.resize(1200, 900)
        yield browser
