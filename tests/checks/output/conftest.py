import os
import shutil

import pytest


@pytest.fixture(scope="module")
def tab():
    """Of Chromium, offline. No page in it may ask the network for anything, or write to the console."""
    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("Chromium is neither on PATH nor named by $CHROMIUM")
    quiet = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=quiet)
        page, troubles = browser.new_context(offline=True).new_page(), []
        page.set_default_timeout(120_000)
        page.on("request", lambda request: request.url.startswith(("file:", "data:")) or troubles.append(request.url))
        page.on("console", lambda message: troubles.append(message.text))
        yield page
        browser.close()
    assert troubles == []
