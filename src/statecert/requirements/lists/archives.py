"""Opens the ZIP archives that xlsx and ReqIFz files are."""

import io
from zipfile import BadZipFile, ZipFile

from statecert.base.diagnostics import Code, error
from statecert.requirements.files import MAX_BYTES

_PARSED = (".xml", ".rels", ".reqif")


def opened_archive(name: str, content: bytes) -> ZipFile:
    try:
        archive = ZipFile(io.BytesIO(content))
    except (BadZipFile, ValueError, NotImplementedError):
        hint = "it may be damaged, protected by a password, or in another format than its ending says"
        raise error(Code.E_IO, f"cannot read {name}: it is not a ZIP archive", help=hint) from None
    if sum(each.file_size for each in archive.infolist() if each.filename.lower().endswith(_PARSED)) > MAX_BYTES:
        raise error(Code.E_LIMIT, f"{name} unpacks to more than {MAX_BYTES // 10**6} MB")
    return archive
