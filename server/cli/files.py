"""Finding and reading the user's files."""

import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import webencodings

from .console import CommandError, print_error

STDIN = "-"
_EXTENSIONS = (".mlir", ".ttir", ".ttgir")
_BYTECODE_MAGIC = b"ML\xefR"
_COMPRESSION_MAGICS = {
    b"\x1f\x8b": "gzip",
    b"BZh": "bzip2",
    b"\xfd7zXZ\0": "xz",
    b"\x28\xb5\x2f\xfd": "zstd",
    b"\x04\x22\x4d\x18": "lz4",
    b"PK\x03\x04": "zip",
    b"7z\xbc\xaf\x27\x1c": "7z",
}
# As in git, a NUL this near the start marks a binary file.
_HEAD_SIZE = 8000


class SourceFile(NamedTuple):
    content: bytes
    #: `content` decoded, without its byte order mark.
    text: str
    encoding: str

    @property
    def utf8_text(self) -> str:
        """The text for UTF-8 output. A UTF-8 byte order mark stays, as `patch` needs it."""
        if self.encoding != "utf-8":
            return self.text
        return self.content.decode("utf-8", "surrogateescape")

    def encode_text(self, new_text: str) -> bytes:
        """Return `new_text` with the encoding and the byte order mark of this file."""
        bom_length = len(self.content) - len(self.text.encode(self.encoding, "surrogateescape"))
        return self.content[:bom_length] + new_text.encode(self.encoding, "surrogateescape")


def get_display_name(path: str) -> str:
    return "<stdin>" if path == STDIN else path


def find_files(paths: Iterable[str]) -> tuple[list[str], bool]:
    """Return the distinct files under `paths` and whether the search succeeded. Prints errors."""
    files: dict[str, str] = {}
    is_complete = True
    for path in paths:
        errors: list[OSError] = []
        is_directory = path != STDIN and os.path.isdir(path)
        matches = list(_walk_directory(path, errors)) if is_directory else [path]
        for error in errors:
            print_error(f"{error.filename}: {error.strerror}")
        if not matches and not errors:
            print_error(f"{path}: no .mlir files in this directory")
        is_complete = is_complete and bool(matches) and not errors
        for file in matches:
            files.setdefault(file if file == STDIN else os.path.realpath(file), file)
    return list(files.values()), is_complete


def _walk_directory(directory: str, errors: list[OSError]) -> Iterator[str]:
    """Yield the MLIR files under `directory`, except hidden ones such as editors' lock files."""
    for parent, subdirectories, names in os.walk(directory, onerror=errors.append):
        subdirectories[:] = sorted(name for name in subdirectories if not name.startswith("."))
        for name in sorted(names):
            if name.endswith(_EXTENSIONS) and not name.startswith("."):
                yield os.path.join(parent, name).removeprefix(os.curdir + os.sep)


def read_source(path: str) -> SourceFile:
    """Read a UTF-8 file, or a UTF-16 file with a byte order mark."""
    name = get_display_name(path)
    decoder = webencodings.IncrementalDecoder("utf-8", "surrogateescape")
    try:
        with open(0 if path == STDIN else path, "rb", closefd=path != STDIN) as file:
            head = file.read(_HEAD_SIZE)
            _reject_binary_format(name, head)
            text = decoder.decode(head, final=len(head) < _HEAD_SIZE)
            if "\0" in text:
                raise CommandError(
                    f"{name}: this is binary, or neither UTF-8 nor UTF-16 with a byte order mark: "
                    "it has NUL bytes"
                )
            tail = file.read()
        text += decoder.decode(tail, final=True)
    except OSError as error:
        raise CommandError(f"{name}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        raise CommandError(f"{name}: this is not valid {error.encoding}: {error.reason}") from None
    return SourceFile(head + tail, text, decoder.encoding.name)


def _reject_binary_format(name: str, head: bytes) -> None:
    if head.startswith(_BYTECODE_MAGIC):
        raise CommandError(f"{name}: this is MLIR bytecode; mlir-opt prints it as text")
    for magic, compression in _COMPRESSION_MAGICS.items():
        if head.startswith(magic):
            raise CommandError(
                f"{name}: this is compressed with {compression}; decompress it first"
            )


def read_text(path: str) -> str:
    """Return the text of `path` without its byte order mark, which takes no column."""
    return read_source(path).text
