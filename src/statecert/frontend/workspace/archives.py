"""Reads `.kpar` archives, and finds what a sysand project depends on."""

from collections.abc import Iterator
from io import TextIOWrapper
from pathlib import Path
from typing import Any

from statecert.base.diagnostics import Code, error
from statecert.base.source import Source

_MAX_ARCHIVE_BYTES = 100_000_000


def archives_in(folder: Path) -> list[Path]:
    found = folder.rglob("*.kpar") if folder.is_dir() else ()
    return sorted(each for each in found if not any(part.startswith(".") for part in each.relative_to(folder).parts))


def archived_sources(path: Path) -> list[Source]:
    """Each is named as if the archive were a folder."""
    import zlib
    from lzma import LZMAError
    from zipfile import BadZipFile, ZipFile

    found = []
    try:
        with ZipFile(path) as archive:
            members = [each for each in archive.infolist() if each.filename.lower().endswith(".sysml")]
            if sum(each.file_size for each in members) > _MAX_ARCHIVE_BYTES:
                raise error(Code.E_LIMIT, f"the models in {path} are larger than {_MAX_ARCHIVE_BYTES:,} bytes")
            for each in sorted(members, key=lambda member: member.filename):
                with TextIOWrapper(archive.open(each), "utf-8-sig") as file:
                    found.append(Source(f"{path}/{each.filename}", file.read()))
    except OSError as failure:
        raise error(Code.E_IO, f"cannot read {path}: {failure.strerror or failure}") from None
    except UnicodeDecodeError:
        raise error(Code.E_IO, f"cannot read {path}: a file in it is not UTF-8 text") from None
    except (BadZipFile, RuntimeError, EOFError, zlib.error, LZMAError) as failure:
        raise error(Code.E_IO, f"cannot read {path}: {failure}", help="a .kpar is a ZIP archive") from None
    return found


def dependencies_of(folder: Path) -> Iterator[Path]:
    """The folders of the sysand project that it is in, and of the projects that are installed for that."""
    above = [folder, *(folder / Path(*[".."] * n) for n in range(1, len(folder.resolve().parts)))]
    project = next((each for each in above if (each / ".project.json").is_file()), None)
    if project is None:
        return
    yield project
    for root in above[above.index(project) :]:  # the projects of a workspace share one environment
        if (listing := root / ".sysand" / "env.toml").is_file():
            locked = {(each.get("name"), each.get("version")) for each in _projects(root / "sysand-lock.toml")}
            for each in _projects(listing):
                place = (root if each.get("editable") else listing.parent) / str(each.get("path"))
                if place.is_dir() and (not locked or (each.get("name"), each.get("version")) in locked):
                    yield place
            return


def _projects(path: Path) -> list[dict[str, Any]]:
    import tomllib

    try:
        listed = tomllib.loads(path.read_text(encoding="utf-8-sig")).get("project", []) if path.is_file() else []
        return [{key: str(value) if key != "editable" else value for key, value in each.items()} for each in listed]
    except (OSError, ValueError, AttributeError, TypeError) as failure:
        raise error(Code.E_IO, f"cannot read {path}: {failure}", help="run 'sysand sync'") from None
