import json
import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

from harness.programs import ROOT, run

FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update",
         "--disable-dev-shm-usage", "--host-resolver-rules=MAP * ~NOTFOUND"]


class Chart:
    """A chart as its reader meets it. Points are in the units of its axes."""

    def __init__(self, driver, figure):
        self.driver, self.figure = driver, figure
        self.canvas = figure.find_element(By.TAG_NAME, "canvas")

    def script(self, body, *arguments):
        prelude = "const [canvas, x, y] = arguments, chart = Chart.getChart(canvas);"
        return self.driver.execute_script(prelude + body, self.canvas, *arguments)

    def range(self):
        return tuple(self.script("return [chart.scales.x.min, chart.scales.x.max]"))

    def colour_at(self, x, y):
        return tuple(self.script("""const copy = new OffscreenCanvas(1, 1).getContext('2d');
            copy.drawImage(canvas, -Math.floor(chart.scales.x.getPixelForValue(x)),
                           -Math.floor(chart.scales.y.getPixelForValue(y)));
            return [...copy.getImageData(0, 0, 1, 1).data.slice(0, 3)]""", x, y))

    def mouse(self, event, x, y, **details):
        left, top = self.script("""canvas.scrollIntoView({block: 'center'});
            const box = canvas.getBoundingClientRect();
            return [box.left + chart.scales.x.getPixelForValue(x),
                    box.top + chart.scales.y.getPixelForValue(y)]""", x, y)
        self.driver.execute_cdp_cmd("Input.dispatchMouseEvent",
                                    {"type": event, "x": left, "y": top, **details})

    def tooltip_at(self, x, y):
        self.mouse("mouseMoved", x, y)
        return self.driver.find_element(By.ID, "tooltip").text.splitlines()

    def drag(self, start, end, y):
        self.mouse("mousePressed", start, y, button="left", clickCount=1)
        self.mouse("mouseMoved", end, y, button="left")
        self.mouse("mouseReleased", end, y, button="left", clickCount=1)

    def choose(self, quantity):
        Select(self.figure.find_element(By.TAG_NAME, "select")).select_by_visible_text(quantity)


class Page:
    def __init__(self, driver, file):
        self.driver, self.file = driver, file

    def open(self, capture, *flags):
        run(["foamscope", "report", "--html", self.file, *flags, capture], ROOT)
        self.driver.get(self.file.as_uri())

    def resize(self, width):
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False})

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def panel(self):
        (shown,) = [panel for panel in self.all("[role=tabpanel]") if panel.is_displayed()]
        return shown

    def show(self, role):
        self.driver.find_element(By.ID, f"{role}-tab").click()
        return self.panel()

    def chart(self, role, name):
        figure = self.show(role).find_element(By.CSS_SELECTOR, f"[data-chart={name}]")
        return Chart(self.driver, figure)

    def console(self):
        return [entry["message"] for entry in self.driver.get_log("browser")]

    def requests(self):
        events = [json.loads(entry["message"])["message"]
                  for entry in self.driver.get_log("performance")]
        return {event["params"]["request"]["url"] for event in events
                if event["method"] == "Network.requestWillBeSent"}


@pytest.fixture(scope="session")
def browser():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    # Chromium refuses to start as root with its sandbox on.
    for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    with webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options) as driver:
        yield driver


@pytest.fixture
def page(browser, tmp_path):
    """Every test also shows that its page logs nothing, and asks for nothing but itself."""
    page = Page(browser, tmp_path / "report.html")
    page.resize(1400)
    page.console()
    page.requests()
    yield page
    assert page.console() == []
    assert page.requests() == {page.file.as_uri()}
