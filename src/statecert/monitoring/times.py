"""The time of an entry of a log."""

import re
from datetime import UTC, datetime, timedelta
from fractions import Fraction

from statecert.base.diagnostics import Code, error
from statecert.model.expr import Number
from statecert.simulate.values import number_in, whole_if_possible

_STAMP_KEYS = frozenset({"time", "timestamp", "@timestamp", "ts"})
_STAMP = re.compile(r"(\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d)(?:[.,](\d{1,18}))? ?(Z|[+-]\d\d(?::?\d\d)?)?", re.ASCII)
_EPOCH, _MILLISECOND = datetime(1970, 1, 1, tzinfo=UTC), timedelta(milliseconds=1)


def pop_time(fields: dict[str, object]) -> Number | None:
    """In milliseconds: `time_ms`, else a timestamp. A bare number under another key stays, as its unit is not known."""
    key = "time_ms" if "time_ms" in fields else next((each for each in fields if each.lower() == "time_ms"), "")
    written = fields.pop(key, None) if key else None
    if type(written) is int:
        return written
    if written is None:
        return _pop_stamp(fields)
    if (time := number_in(str(written))) is None:
        hint = 'give a date and time under "timestamp"' if _STAMP.fullmatch(str(written)) else None
        raise error(Code.E_TYPE, f"expected a number of milliseconds for {key}, found {written}", help=hint)
    return time


def _pop_stamp(fields: dict[str, object]) -> Number | None:
    for key, written in fields.items():
        if key.lower() in _STAMP_KEYS and (stamp := _STAMP.fullmatch(str(written).upper())):
            whole, digits, offset = stamp.groups("")
            try:
                moment = datetime.fromisoformat(whole + (offset or "Z"))
            except ValueError as failure:
                raise error(Code.E_TYPE, f"{written} is not a date and time: {failure}") from None
            del fields[key]
            rest = Fraction(1000 * int(digits or 0), 10 ** len(digits))  # `datetime` would drop nanoseconds
            return (moment - _EPOCH) // _MILLISECOND + whole_if_possible(rest)
    return None
