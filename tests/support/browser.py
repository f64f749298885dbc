"""Real Chromium, in which a console error or a request to another origin fails the test."""

import asyncio
import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from support.model_server import PATIENCE

FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]


@contextmanager
def chromium():
    program = shutil.which("chromium")
    if program is None:
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop("Chromium is not installed (Debian's package is `chromium`)")
    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=FLAGS)
        loop = asyncio.get_running_loop()
        with _as_running(None):
            yield browser, loop
        browser.close()


@contextmanager
def _as_running(loop):
    """Playwright keeps its loop marked as running, where other tests need `asyncio.run`."""
    before = asyncio._get_running_loop()
    asyncio._set_running_loop(loop)
    try:
        yield
    finally:
        asyncio._set_running_loop(before)


@contextmanager
def new_tab(launched, origin, **options):
    """While a tab is open, `asyncio.run`, and so `desk.ask`, cannot be used."""
    browser, loop = launched
    with _as_running(loop), browser.new_context(base_url=origin, **options) as context:
        tab = Tab(context, origin)
        yield tab
    assert not tab.faults


class Tab:
    """`page` is Playwright's."""

    def __init__(self, context, origin):
        self.origin, self.faults, self._allowed = origin, [], []
        self.context = context
        self.context.set_default_timeout(PATIENCE * 1000)
        self.context.route(lambda url: not url.startswith(f"{origin}/"), self._refuse)
        self.context.on("console", self._logged)
        self.context.on("weberror", lambda error: self.faults.append(str(error.error)))
        self.context.on("dialog", self._opened)
        self.page = self.context.new_page()

    def allow(self, *statuses):
        """Chromium logs an error for any page that comes with such a status, as a refusal does."""
        self._allowed += [f"responded with a status of {status} " for status in statuses]

    def _refuse(self, route):
        self.faults.append(f"a request to {route.request.url}")
        route.abort()

    def _logged(self, message):
        if message.type == "error" and not any(text in message.text for text in self._allowed):
            self.faults.append(message.text)

    def _opened(self, dialog):
        self.faults.append(f"a dialog: {dialog.message}")
        dialog.dismiss()
