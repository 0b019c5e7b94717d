"""Runs a few lines of Lua in a real Neovim, with the plugin and the server."""

import json
import os
import subprocess
import sysconfig
from pathlib import Path

from tests.editors.files import NEOVIM_PLUGIN, TEXT

SERVER_DIRECTORY = Path(sysconfig.get_path("scripts"))
USER_MODULE = Path(__file__).with_name("neovim_user.lua")


def enable_plugin(directory=NEOVIM_PLUGIN):
    return f'vim.opt.runtimepath:append([[{directory}]]) vim.lsp.enable("mlir_lens")\n'


class Neovim:
    def __init__(self, program, home):
        self.program = program
        self.home = home
        self.sample = home / "project" / "sample.mlir"
        self.sample.parent.mkdir()
        self.sample.write_text(TEXT, encoding="utf-8")

    def run_lua(self, lua, *, init=None, path=SERVER_DIRECTORY):
        """Run `lua` in the sample's directory with `user` in scope, and return its results."""
        init_file, test_file = self.home / "init.lua", self.home / "test.lua"
        init_file.write_text(f"vim.env.PATH = [[{path}]] {init or enable_plugin()}", "utf-8")
        test_file.write_text(
            f"""local user = dofile([[{USER_MODULE}]])
            local function test() {lua} end
            io.stdout:write(vim.json.encode({{ test() }}))""",
            "utf-8",
        )
        kinds = ("CACHE", "CONFIG", "DATA", "STATE")
        output = subprocess.check_output(
            [self.program, "--headless", "-u", init_file, "-l", test_file],
            cwd=self.sample.parent,
            env=os.environ | {f"XDG_{kind}_HOME": str(self.home / kind) for kind in kinds},
            stdin=subprocess.DEVNULL,
        )
        # A prompt that reads the end of input makes Neovim exit with 0, but then there is no JSON.
        return json.loads(output)
