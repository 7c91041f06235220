"""`--certificates DIR`."""

import re
from collections import Counter
from pathlib import Path

from statecert.base.diagnostics import Code, error
from statecert.cli.style import Style, printable
from statecert.cli.writing import write
from statecert.model.text import counted
from statecert.results.outcome import Results

_INDEX = "certificates.txt"


def write_certificates(results: Results, folder: str, style: Style) -> list[str]:
    """Returns the lines for the report. The folder's index says the same, and which files are this run's."""
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
    except OSError as failure:
        raise error(Code.E_IO, f"cannot make the folder {folder}: {failure.strerror}") from None
    entries, taken, written = [], Counter[str](), 0
    for system in results.systems:
        for found in system.properties:
            stem = re.sub(r"[^\w.-]+", "_", f"{system.name}.{found.id}").strip("._-")[:100]
            taken[stem.lower()] += 1
            name = f"{stem}.smt2" if taken[stem.lower()] == 1 else f"{stem}~{taken[stem.lower()]}.smt2"
            if found.certificate:
                write(str(Path(folder, name)), found.certificate)
                written += 1
            else:
                _remove_stale(Path(folder, name))
            missing = f"no certificate: {found.no_certificate or f'it is {found.verdict}'}"
            entries.append(f"{system.name} {found.id}: {name if found.certificate else missing}")
    trust = "Each check-sat must answer unsat. A certificate trusts the lowering of the model to its transition system."
    write(str(Path(folder, _INDEX)), "".join(f"{printable(line)}\n" for line in (trust, "", *entries)))
    title = style("Certificates", "bold") + style(f": {counted(written, 'file')} in {folder}")
    return [title, "", *(style(f"  {line}") for line in (*entries, trust)), ""]


def _remove_stale(path: Path) -> None:
    """An earlier run's proof of a property that no longer holds must not stay beside this run's."""
    try:
        path.unlink(missing_ok=True)
    except OSError as failure:
        raise error(Code.E_IO, f"cannot remove the outdated {path}: {failure.strerror}") from None
