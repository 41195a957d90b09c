"""Headless Chromium, which can reach nothing but loopback."""

import os
import shutil

from harness import PATIENCE
from http_harness import HttpTest
from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException, TimeoutException
from selenium.webdriver import Keys
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

FLAGS = (
    "--headless=new",
    "--window-size=1500,1040",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-dev-shm-usage",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
)


def open_browser():
    options = webdriver.ChromeOptions()
    for flag in FLAGS:
        options.add_argument(flag)
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # Chromium has none for root, as in a container.
    options.ignore_local_proxy_environment_variables()
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    return webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)


class BrowserTest(HttpTest):
    @classmethod
    def setUpClass(cls):
        cls.browser = open_browser()
        cls.addClassCleanup(cls.browser.quit)

    def tearDown(self):
        self.browser.get("about:blank")
        log = self.browser.get_log("browser")
        self.assertEqual([entry for entry in log if entry["source"] != "network"], [])

    def visit(self, url):
        self.browser.get("about:blank")
        self.browser.get(url)

    def until(self, condition):
        stale = [StaleElementReferenceException]
        try:
            return WebDriverWait(self.browser, PATIENCE, 0.03, stale).until(lambda _: condition())
        except TimeoutException:
            self.fail(f"gave up waiting, with this on the page: {self.texts('main, #problem')}")

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((e) => e.textContent)"
        return self.browser.execute_script(script, selector)

    def find(self, selector, text=""):
        """Waits for an element that holds the text, and for its panel to take clicks."""
        script = """return [...document.querySelectorAll(arguments[0])]
            .filter((element) => !element.closest(".stale main, .stale footer"))
            .find((element) => element.textContent.includes(arguments[1]))"""
        return self.until(lambda: self.browser.execute_script(script, selector, text))

    def tick(self):
        return int(self.browser.find_element(By.TAG_NAME, "body").get_attribute("data-tick") or -1)

    def wait_for_tick(self, tick):
        self.until(lambda: self.tick() == tick)

    def go_to(self, tick):
        self.find("#tick").send_keys(Keys.CONTROL, "a", Keys.NULL, str(tick), Keys.ENTER)
        self.wait_for_tick(tick)

    def running_actions(self):
        return self.texts('.node.running [data-family="action"] code')
