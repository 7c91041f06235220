"""Reads the files that go with a model: requirement lists, waivers and baselines."""

from pathlib import Path

from statecert.base.diagnostics import Code, error

MAX_BYTES = 100_000_000


def read_bytes(name: str) -> bytes:
    try:
        with Path(name).open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as failure:
        raise error(Code.E_IO, f"cannot read {name}: {failure.strerror}") from None
    if len(content) > MAX_BYTES:
        raise error(Code.E_LIMIT, f"{name} is larger than {MAX_BYTES // 10**6} MB")
    return content


def decoded(content: bytes, name: str, encoding: str = "utf-8-sig", help: str = "save it as UTF-8") -> str:
    try:
        return content.decode(encoding)
    except UnicodeError:
        shown = encoding.upper().removesuffix("-SIG")
        raise error(Code.E_IO, f"cannot read {name}: it is not {shown} text", help=help) from None


def read_text(name: str) -> str:
    return decoded(read_bytes(name), name)
