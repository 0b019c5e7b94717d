"""Runs VS Code as code-server, and drives its window through Playwright."""

import importlib
import json
import os
import re
import signal
import subprocess
import time
from contextlib import contextmanager
from urllib.parse import urlencode

import pytest

from tests.support.tools import require_program

# Every wait ends as soon as its condition holds. The timeout allows for a slow, busy machine.
TIMEOUT_SECONDS = 180

QUIET_SETTINGS = {
    "chat.disableAIFeatures": True,
    "editor.minimap.enabled": False,
    "extensions.autoCheckUpdates": False,
    "extensions.autoUpdate": False,
    "files.autoSave": "off",
    "git.enabled": False,
    "security.workspace.trust.startupPrompt": "never",
    "telemetry.telemetryLevel": "off",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
}
SERVER_FLAGS = [
    "--bind-addr=127.0.0.1:0",
    "--auth=none",
    "--disable-proxy",
    "--disable-telemetry",
    "--disable-update-check",
]
BROWSER_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-first-run",
]


def wait_until(get_result, description):
    """Poll `get_result` and return its first truthy result. Fail after `TIMEOUT_SECONDS`."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not (result := get_result()):
        assert time.monotonic() < deadline, f"timed out waiting for {description}"
        time.sleep(0.1)
    return result


def write_json(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content), encoding="utf-8")


@contextmanager
def open_window(home, vsix, workspace_directory, *, is_trusted=True, settings=None, scale=1):
    """Yield a window on `workspace_directory` with `vsix` installed and its state in `home`."""
    is_required = os.environ.get("MLIR_LENS_REQUIRE_TOOLS")
    import_module = importlib.import_module if is_required else pytest.importorskip
    playwright = import_module("playwright.sync_api")
    chromium = require_program("chromium")
    write_json(home / "data" / "User" / "settings.json", QUIET_SETTINGS | (settings or {}))
    with (
        _run_code_server(home, vsix, is_trusted) as address,
        playwright.sync_playwright() as driver,
    ):
        browser = driver.chromium.launch(executable_path=chromium, args=BROWSER_FLAGS)
        page = browser.new_page(viewport={"width": 1500, "height": 800}, device_scale_factor=scale)
        page.set_default_timeout(TIMEOUT_SECONDS * 1000)
        page.goto(f"{address}?{urlencode({'folder': workspace_directory})}")
        yield Window(page, workspace_directory)
        browser.close()


@contextmanager
def _run_code_server(home, vsix, is_trusted):
    command = [
        require_program("code-server"),
        f"--config={home / 'config.yaml'}",
        f"--user-data-dir={home / 'data'}",
        f"--extensions-dir={home / 'extensions'}",
    ]
    environment = os.environ | {"EXTENSIONS_GALLERY": "{}", "XDG_DATA_HOME": str(home)}
    subprocess.run([*command, "--install-extension", vsix], env=environment, check=True)

    log = home / "code-server.log"
    with log.open("w") as output:
        process = subprocess.Popen(
            [*command, *SERVER_FLAGS, *(["--disable-workspace-trust"] if is_trusted else [])],
            env=environment,
            stdout=output,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
    try:
        listening = re.compile(r"listening on (http://127\.0\.0\.1:\d+/)")
        yield wait_until(lambda: listening.search(log.read_text()), f"an address in {log}")[1]
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


class Window:
    def __init__(self, page, workspace_directory):
        self.page = page
        self.workspace_directory = workspace_directory
        self.editor = page.locator(".editor-instance .monaco-editor").first

    def open_file(self, name, text):
        """Creates a file in the workspace and opens it."""
        path = self.workspace_directory / name
        path.write_text(text, encoding="utf-8")
        self._select_from_palette("", str(path), name)
        self.page.locator(f'.editor-instance .monaco-editor[data-uri$="/{name}"]').wait_for()
        return path

    def run_command(self, title):
        self._select_from_palette(">", title, title)

    def select_quick_pick(self, label):
        """Selects the item with `label` in the open quick pick."""
        self.page.locator(".quick-input-widget input[type=text]").fill(label)
        self.page.locator(".quick-input-widget .monaco-list-row").filter(
            has_text=label
        ).first.click()

    def write_settings(self, settings):
        """Replaces the workspace's settings."""
        write_json(self.workspace_directory / ".vscode" / "settings.json", settings)

    def find_line(self, pattern):
        """Locates the line that matches `pattern`, hints included. A space matches `\\s*`."""
        expression = re.compile(pattern.replace(" ", r"\s*"))
        return self.editor.locator(".view-line").filter(has_text=expression).first

    def click_word(self, pattern, word):
        self.find_line(pattern).get_by_text(word).first.click()

    def show_hover(self, pattern, word):
        """Moves the mouse to `word` on the line that matches `pattern`, and returns the hover."""
        hover = self.page.locator(".monaco-hover:visible").filter(has_text=word)

        def move_mouse():
            self.page.mouse.move(0, 0)
            box = self.find_line(pattern).get_by_text(word).first.bounding_box()
            self.page.mouse.move(box["x"] + 12, box["y"] + box["height"] / 2, steps=5)

        self._repeat_until(move_mouse, hover)
        return hover

    def apply_quick_fix(self, title):
        """Applies the quick fix with `title` at the cursor."""
        row = self.page.locator(".action-widget .monaco-list-row").filter(has_text=title).first
        self._repeat_until(lambda: self.page.keyboard.press("Control+."), row)
        # The menu ignores clicks until the mouse has moved over it.
        box = row.bounding_box()
        self.page.mouse.move(box["x"] + 40, box["y"] + box["height"] / 2, steps=5)
        row.click()

    def paste_text(self, text):
        self.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
        self.page.evaluate("text => navigator.clipboard.writeText(text)", text)
        self.page.keyboard.press("Control+V")

    def save_file(self, path):
        """Saves the modified file and returns the new contents of `path`."""
        before = path.read_text(encoding="utf-8")
        self.page.keyboard.press("Control+S")
        wait_until(
            lambda: path.read_text(encoding="utf-8") not in ("", before), f"{path} to change"
        )
        return path.read_text(encoding="utf-8")

    def find_notification(self, text):
        return self.page.locator(".notification-toast").filter(has_text=text).first

    def _select_from_palette(self, prefix, query, label):
        picker = self.page.locator(".quick-input-widget")
        row = picker.locator(".monaco-list-row").filter(has_text=label).first

        def enter_query():
            self._repeat_until(lambda: self.page.keyboard.press("F1"), picker)
            picker.locator("input[type=text]").fill(prefix + query)

        self._repeat_until(enter_query, row)
        row.click()

    def _repeat_until(self, action, target):
        """Retries `action` until `target` is visible, since a busy window drops input events."""

        def try_action():
            action()
            for _ in range(50):
                if target.first.is_visible():
                    return True
                self.page.wait_for_timeout(100)
            return False

        wait_until(try_action, target)
