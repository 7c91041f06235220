"""The time that documents are stamped with."""

import os
from datetime import UTC, datetime

from statecert.base.diagnostics import Code, error


def moment_of_run() -> datetime:
    given = os.environ.get("SOURCE_DATE_EPOCH")
    try:
        return datetime.fromtimestamp(int(given), UTC) if given else datetime.now(UTC).replace(microsecond=0)
    except (ValueError, OverflowError, OSError):
        raise error(Code.E_IO, f"SOURCE_DATE_EPOCH must be a number of seconds since 1970, not '{given}'") from None
