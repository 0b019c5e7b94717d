"""Takes the README's screenshot in a real VS Code: `python -m tests.editors.screenshot VSIX`."""

import sys
import tempfile
from pathlib import Path

from tests.editors.code_server import open_window
from tests.editors.files import REPOSITORY

EXAMPLE = REPOSITORY / "docs" / "examples" / "loads.mlir"
SCREENSHOT = REPOSITORY / "docs" / "images" / "hover.png"
WIDTH, MARGIN = 940, 12

SETTINGS = {
    "editor.hover.above": False,
    "editor.lightbulb.enabled": "off",
    "editor.renderLineHighlight": "none",
    "workbench.colorTheme": "Default Dark Modern",
}


def main(vsix):
    with (
        tempfile.TemporaryDirectory() as home,
        tempfile.TemporaryDirectory() as directory,
        open_window(Path(home), vsix, Path(directory), settings=SETTINGS, scale=1.5) as window,
    ):
        window.open_file(EXAMPLE.name, EXAMPLE.read_text(encoding="utf-8"))
        window.find_line("%size .always 8").wait_for()
        hover = window.show_hover("vector.maskedload", "%v")
        window.page.wait_for_timeout(1000)  # The hover fades in.

        editor, popup = window.editor.bounding_box(), hover.bounding_box()
        height = popup["y"] + popup["height"] + MARGIN - editor["y"]
        window.page.screenshot(path=SCREENSHOT, clip=editor | {"width": WIDTH, "height": height})


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
