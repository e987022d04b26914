"""Headless Chromium, driven as a person would drive it."""

import os
import shutil
from contextlib import contextmanager

from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

_FLAGS = (
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-dev-shm-usage",
    "--hide-scrollbars",
)


def programs():
    """The browser and its driver, or None."""
    browser = next(filter(None, map(shutil.which, ("chromium", "google-chrome"))), None)
    driver = shutil.which("chromedriver")
    return (browser, driver) if browser and driver else None


@contextmanager
def chromium(url):
    options = webdriver.ChromeOptions()
    options.binary_location, driver = programs()
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0  # with a sandbox, it would not start
    for flag in _FLAGS + ("--no-sandbox",) * is_root:
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as running:
        yield Browser(running, url)


class Browser:
    def __init__(self, driver, url):
        self.driver, self.url = driver, url
        self.resize(1280)

    def resize(self, width, height=900):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)

    def open(self, path):
        self.driver.get(self.url + path)

    def log_in(self, key, path="/ui/"):
        self.driver.execute_cdp_cmd("Network.clearBrowserCookies", {})
        self.open(path)
        self.type("key", key)
        self.press("Log in")

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def one(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def text(self, selector="main"):
        return self.one(selector).text

    def type(self, name, text):
        self.one(f"[name={name}]").send_keys(text)

    def choose(self, name, value):
        self.one(f"[name='{name}'][value='{value}'], [name='{name}'] [value='{value}']").click()

    def press(self, words, within="body"):
        """Follow the first link or button with these words, and wait for the next page."""
        run, path = self.driver.execute_script, f"(.//a | .//button)[normalize-space() = '{words}']"
        run("window.left = true")
        self.one(within).find_element(By.XPATH, path).click()
        arrived = "return !window.left && document.readyState == 'complete'"
        WebDriverWait(self.driver, 30, 0.02).until(lambda _: run(arrived))

    def overflow(self):
        """By how many pixels the page is wider than its window."""
        script = "return document.documentElement.scrollWidth - innerWidth"
        return self.driver.execute_script(script)

    def complaints(self):
        """What the console has logged since the last call, such as a blocked style."""
        return [line["message"] for line in self.driver.get_log("browser")]
