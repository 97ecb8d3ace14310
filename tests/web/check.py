"""Opens a web build of the showcase in headless Chromium, and checks that both effects draw."""

import contextlib
import functools
import http.server
import sys
import threading
import time
from pathlib import Path

from PIL import Image
from selenium import webdriver
from selenium.common import TimeoutException
from selenium.webdriver.chrome.service import Service

FLAGS = {
    "webgl2": ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"],
    "webgpu": [
        "--enable-unsafe-webgpu",
        "--enable-features=Vulkan",
        "--use-vulkan=swiftshader",
        "--use-angle=swiftshader",
        "--use-webgpu-adapter=swiftshader",
    ],
}
ADAPTER_NAMES = {"webgl2": "backend: Gl", "webgpu": "backend: BrowserWebGpu"}
PATIENCE_SECONDS = 400
# A software GPU that is given frames at full rate never gets round to a screenshot.
SLOW_FRAMES = """
const requestFrame = requestAnimationFrame;
window.requestAnimationFrame = (draw) => setTimeout(() => requestFrame(draw), 2000);
window.cancelAnimationFrame = clearTimeout;
"""


def count(picture, left, right, matches):
    """Counts matching pixels between two shares of the picture's width."""
    strip = picture.crop((int(left * picture.width), 0, int(right * picture.width), picture.height))
    return sum(matches(*pixel) for pixel in strip.getdata())


def both_effects_show(path):
    picture = Image.open(path).convert("RGB")
    dome = count(picture, 0.35, 0.65, lambda red, green, blue: blue > 170 and blue > red + 70)
    # Nothing else in this strip is orange, bar one thin lamp.
    fire = count(picture, 0.72, 0.9, lambda red, green, blue: red > 215 and red > blue + 90)
    print(f"{dome} pixels of shield, {fire} of fire")
    return dome > 1500 and fire > 400


def main(backend, site):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=site)
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()

    options = webdriver.ChromeOptions()
    for flag in ["--headless", "--no-sandbox", "--window-size=1100,760", *FLAGS[backend]]:
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    screenshot = Path(site).with_suffix(".png")
    log = []
    with webdriver.Chrome(service=Service("/usr/bin/chromedriver"), options=options) as browser:
        print("Chromium", browser.capabilities["browserVersion"])
        browser.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": SLOW_FRAMES})
        browser.get(f"http://127.0.0.1:{server.server_port}/")
        deadline = time.monotonic() + PATIENCE_SECONDS
        shown = False
        while not shown and time.monotonic() < deadline:
            time.sleep(5)
            # The page cannot answer while it compiles shaders.
            with contextlib.suppress(TimeoutException):
                browser.save_screenshot(str(screenshot))
                shown = both_effects_show(screenshot)
            log += browser.get_log("browser")
            # Bevy logs its own errors at the console's lowest level.
            errors = [
                entry["message"]
                for entry in log
                if entry["level"] == "SEVERE" or "%cERROR" in entry["message"]
            ]
            assert not errors, "\n".join(errors)
    assert any(ADAPTER_NAMES[backend] in entry["message"] for entry in log), "another backend ran"
    assert shown, f"an effect is missing from {screenshot}"
    print(f"{backend}: both effects draw with no console error; see {screenshot}")


if __name__ == "__main__":
    main(*sys.argv[1:])
