import bz2
import gzip
import lzma

import pytest

from tests.server.cli.samples import CLEAN, SIMPLIFIED, UNSIMPLIFIED

TEXT = f"{UNSIMPLIFIED}// 漢字 😀\n{CLEAN}".replace("\n", "\r\n")


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf16_reads_like_utf8(cli, write, encoding):
    for command in (["facts"], ["check"], ["annotate"], ["fix", "--diff"]):
        write("a.mlir", TEXT)
        expected = cli(*command, "a.mlir").stdout
        write("a.mlir", f"\ufeff{TEXT}".encode(encoding))
        assert cli(*command, "a.mlir").stdout == expected != ""


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_fix_keeps_the_encoding_and_byte_order_mark(cli, write, encoding):
    before = f"\ufeff{TEXT}".encode(encoding)
    expected = f"\ufeff{TEXT}".replace(UNSIMPLIFIED.strip(), SIMPLIFIED.strip()).encode(encoding)
    path = write("a.mlir", before)
    assert cli("fix", path).returncode == 0
    assert path.read_bytes() == expected
    piped = cli("fix", "-", stdin=before.decode(errors="surrogateescape"))
    assert piped.stdout.encode(errors="surrogateescape") == expected


@pytest.mark.parametrize("suffix", [b"a", b"\x00\xdc", b"\x80\xdc"])
def test_malformed_utf16_is_not_rewritten(cli, write, suffix):
    content = f"\ufeff{TEXT}// ".encode("utf-16-le") + suffix
    path = write("a.mlir", content)
    result = cli("fix", path)
    assert (result.returncode, path.read_bytes()) == (2, content)
    assert "not valid utf-16" in result.stderr


@pytest.mark.parametrize(("module", "name"), [(gzip, "gzip"), (bz2, "bzip2"), (lzma, "xz")])
def test_compressed_file_is_refused_with_its_format(cli, write, module, name):
    result = cli("check", write("a.mlir", module.compress(CLEAN.encode())))
    assert result.returncode == 2
    assert f"compressed with {name}" in result.stderr
