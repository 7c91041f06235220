"""What a run did not look at: the other files in its folders, and the properties that `--only` leaves out."""

from collections.abc import Iterator
from pathlib import Path

from statecert.cli.session import Session
from statecert.model.text import counted

_MOST_NAMED = 10


def lines(session: Session) -> Iterator[str]:
    results, style = session.results, session.style
    if not any(Path(each).is_dir() for each in session.arguments.input):
        return
    yield style("Files", "bold") + f": {len(results.files):,} read, {len(results.passed_over):,} passed over"
    yield from (style(f"  {name}: {reason}", "dim") for name, reason in results.passed_over[:_MOST_NAMED])
    if more := results.passed_over[_MOST_NAMED:]:
        yield style(f"  and {len(more):,} more, which --json lists", "dim")
    yield ""


def caveats(session: Session) -> Iterator[str]:
    if left_out := session.results.left_out:
        yield f"{counted(len(left_out), 'property', 'properties')} left out by --only"
