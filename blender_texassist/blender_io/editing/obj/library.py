"""The .mtl files of an .obj, as text."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

_MAP = re.compile(rb"(?im)^([ \t]*(?:map_\w+|bump|disp|decal|refl|norm)[ \t]+)([^\r\n]*\S)")
_NEW_MATERIAL = re.compile(rb"(?m)^[ \t]*newmtl[ \t]+([^\r\n]*\S)")
BYTE_ORDER_MARK = b"\xef\xbb\xbf"


def material_names(text: bytes) -> list[bytes]:
    return _NEW_MATERIAL.findall(text)


def renamed(text: bytes, names: dict[bytes, bytes]) -> bytes:
    return _NEW_MATERIAL.sub(lambda found: b"newmtl " + names[found[1]], text)


def _find_image(arguments: bytes, folder: Path) -> tuple[int, Path] | None:
    """Where a map's file name starts, and the file. Options come first, and names have spaces."""
    for word in re.finditer(rb"\S+", arguments):
        path = Path(os.fsdecode(arguments[word.start() :].strip(b'"')).replace("\\", "/"))
        if (folder / path).is_file():
            return word.start(), folder / path
        # A path of its maker's machine. Importers then look beside the library.
        if re.match(rb'"?([A-Za-z]:)?[\\/]', word[0]) and (folder / path.name).is_file():
            return word.start(), folder / path.name
    return None


def images_of(library: Path) -> Iterator[Path]:
    for _, arguments in _MAP.findall(library.read_bytes()):
        if found := _find_image(arguments, library.parent):
            yield found[1]


def joined(libraries: Sequence[Path], relocate: Callable[[Path], str]) -> bytes:
    """The libraries as one text, with each image's path as `relocate` gives it."""

    def text_of(library: Path) -> bytes:
        def with_new_path(line: re.Match[bytes]) -> bytes:
            if not (found := _find_image(line[2], library.parent)):
                return line[0]
            start, file = found
            if os.fsdecode(line[2][start:]) == str(file):  # it is found from anywhere
                return line[0]
            return line[1] + line[2][:start] + os.fsencode(relocate(file))

        text = _MAP.sub(with_new_path, library.read_bytes().removeprefix(BYTE_ORDER_MARK))
        return text if text.endswith(b"\n") else text + b"\n"

    return b"".join(map(text_of, libraries))
