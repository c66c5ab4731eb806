"""How long a dossier.html takes in Chromium until its summary shows, and until a click has led to a figure."""

import shutil
import statistics
import sys
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

with sync_playwright() as playwright:
    browser, timings = playwright.chromium.launch(executable_path=shutil.which("chromium")), []
    for _ in range(5):
        page, start = browser.new_page(offline=True), time.perf_counter()
        page.goto(Path(sys.argv[1]).absolute().as_uri())
        page.locator("#table-grid").wait_for()
        shown = time.perf_counter() - start
        page.locator("#table-grid .status").first.click()
        page.locator(".landed svg").wait_for()
        timings.append((shown, time.perf_counter() - start))
summary, figure = map(statistics.median, zip(*timings, strict=True))
print(f"The summary shows after {summary:.2f} s, and a figure after {figure:.2f} s.")
