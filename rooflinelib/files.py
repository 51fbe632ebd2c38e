"""Files: finding the ones we ship, reading TOML, and writing without leaving half a file."""

import json
import os
import re
import shutil
import tomllib
from pathlib import Path
from typing import Any

from rooflinelib.errors import InputError, check_type, quote

# Room for a scenario that holds the layers of the largest network that can be read.
MAX_BYTES = 8_000_000

PathLike = str | os.PathLike[str]


def shipped(folder: str) -> Path:
    """A folder of our data: inside an installed wheel, else in the checkout."""
    package = Path(__file__).parent
    return package / "data" / folder if (package / "data").is_dir() else package.parent / folder


def expand(path: PathLike) -> Path:
    """With ~ spelled out. An unknown ~user is left as it is, where pathlib would raise."""
    check_type(path, str | os.PathLike, "path", "Give a file's path")
    return Path(os.path.expanduser(path))  # noqa: PTH111


def read_bytes(path: PathLike, limit: int = MAX_BYTES) -> bytes:
    """A file's content, or just enough of it to tell that it is too large."""
    expanded = expand(path)
    try:
        with expanded.open("rb") as file:
            return file.read(min(limit, os.fstat(file.fileno()).st_size or limit) + 1)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or "not a usable path"
        raise InputError(str(path), f"cannot be read ({reason})", "Check the path") from None


def size_of(path: PathLike) -> int:
    """0 if it cannot be told, and then reading the file says why."""
    expanded = expand(path)
    try:
        return expanded.stat().st_size
    except (OSError, ValueError):
        return 0


def check_size(size: float, place: str) -> None:
    if size > MAX_BYTES:
        fault = f"is over the limit of {MAX_BYTES // 10**6} MB"
        raise InputError(place, fault, "Most are a few kB: is it the right file?")


def decode(content: bytes, errors: str = "strict") -> str:
    # The json module's detection knows the byte-order marks that Windows editors write.
    return content.decode(json.detect_encoding(content), errors)


def parse_toml(content: bytes, place: str) -> dict[str, Any]:
    check_size(len(content), place)
    try:
        text = decode(content)
    except UnicodeError:
        raise InputError(place, "is not UTF-8 text", "Save it as TOML, encoded as UTF-8") from None
    try:
        document = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise _syntax_error(text, str(error), place) from None
    if not document:
        raise InputError(place, "is empty", "Start from a file in examples/")
    return document


def _syntax_error(text: str, reason: str, place: str) -> InputError:
    fix = 'Write each line as key = value, with text and units in straight quotes: "30 W"'
    if found := re.fullmatch(r"(.*) \(at line (\d+), column \d+\)", reason):
        line = text.split("\n")[int(found[2]) - 1].strip()
        if re.search(r"[^\S \t\r]", text.split("\n")[int(found[2]) - 1]):
            fix = "It holds a non-breaking space, as text from a web page may: type the line again"
        if re.search("overwrite|twice", reason):
            return InputError(
                f"{place}, line {found[2]}", f"{quote(line)} repeats a key", "Keep one"
            )
        return InputError(f"{place}, line {found[2]}", f"{quote(line)} is not valid TOML", fix)
    if "end of document" in reason:
        return InputError(place, "ends in the middle of an entry", "Complete its last line")
    return InputError(place, "is not valid TOML", fix)


def check_writable(path: PathLike) -> None:
    """Before long work whose result would go there."""
    target = expand(path).resolve()
    if target.is_dir() or not (target.parent.is_dir() and os.access(target.parent, os.W_OK)):
        raise InputError(
            str(path), "cannot be written", "Name a file in a folder that you can write to"
        )


def write_atomically(path: PathLike, content: bytes) -> None:
    """Afterwards the file holds either all of `content` or what it held before."""
    target = expand(path).resolve()
    draft = target.parent / f".{target.name}.{os.urandom(6).hex()}.tmp"
    try:
        try:
            with draft.open("xb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        fault = f"cannot be written ({error.strerror})"
        raise InputError(str(path), fault, "Choose a folder that you can write to") from None
