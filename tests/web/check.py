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
WINDOW = ["--window-size=1100,760", "--force-device-scale-factor=0.6"]
ADAPTER_NAMES = {"webgl2": "backend: Gl", "webgpu": "backend: BrowserWebGpu"}
PATIENCE_SECONDS = 600
# A software GPU that is given frames at full rate never gets round to a screenshot.
SLOW_FRAMES = """
const requestFrame = requestAnimationFrame;
let queue;
if (window.GPUQueue) {
    const submit = GPUQueue.prototype.submit;
    GPUQueue.prototype.submit = function (work) { queue = this; submit.call(this, work); };
}
window.requestAnimationFrame = (draw) => setTimeout(async () => {
    await queue?.onSubmittedWorkDone();
    requestFrame(draw);
}, 2000);
window.cancelAnimationFrame = clearTimeout;
"""


def share(picture, box, matches):
    """The share of matching pixels in a box, whose corners are shares of the picture."""
    pixels = picture.crop([int(at * side) for at, side in zip(box, picture.size * 2)]).getdata()
    return sum(matches(*pixel) for pixel in pixels) / len(pixels)


def effects_in(path):
    """The names of those that show. The showcase is a film, so they need not show at once."""
    picture = Image.open(path).convert("RGB")
    shares = {
        "domes": share(picture, (0.3, 0.3, 0.55, 0.5), lambda r, g, b: b > 170 and r > g + 40),
        "contact": share(picture, (0.3, 0.5, 0.55, 0.62), lambda r, g, b: b > 225 and r > 170),
        "fire": share(picture, (0.55, 0.3, 0.9, 0.85), lambda r, g, b: r > 235 and g > 130 and b < g - 50),
    }
    print(", ".join(f"{name} {found:.4f}" for name, found in shares.items()))
    return {name for name, found in shares.items() if found > 0.002}


def main(backend, site):
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=site)
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()

    options = webdriver.ChromeOptions()
    for flag in ["--headless", "--no-sandbox", *WINDOW, *FLAGS[backend]]:
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    screenshot = Path(site).with_suffix(".png")
    log = []
    with webdriver.Chrome(service=Service("/usr/bin/chromedriver"), options=options) as browser:
        print("Chromium", browser.capabilities["browserVersion"])
        browser.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument", {"source": SLOW_FRAMES})
        browser.get(f"http://127.0.0.1:{server.server_port}/")
        deadline = time.monotonic() + PATIENCE_SECONDS
        missing = {"domes", "contact", "fire"}
        while missing and time.monotonic() < deadline:
            time.sleep(5)
            # The page cannot answer while it compiles shaders.
            with contextlib.suppress(TimeoutException):
                browser.save_screenshot(str(screenshot))
                missing -= effects_in(screenshot)
            log += browser.get_log("browser")
            # Bevy logs its own errors at the console's lowest level.
            errors = [
                entry["message"]
                for entry in log
                if entry["level"] == "SEVERE" or "%cERROR" in entry["message"]
            ]
            assert not errors, "\n".join(errors)
    assert any(ADAPTER_NAMES[backend] in entry["message"] for entry in log), "another backend ran"
    assert not missing, f"{missing} never showed; the last picture is {screenshot}"
    print(f"{backend}: both effects draw with no console error; see {screenshot}")


if __name__ == "__main__":
    main(*sys.argv[1:])
