"""Fills in the templates that ship with the package."""

import re
import textwrap
from importlib.resources import files

from statecert.export.identifiers import one_line

_LINE_LENGTH = 120


def render(template: str, package: str = "statecert_exporters", **values: object) -> str:
    from jinja2 import Environment, FunctionLoader, StrictUndefined  # slow to import, and most runs export nothing

    environment = Environment(
        loader=FunctionLoader(lambda name: files(package).joinpath(name).read_text(encoding="utf-8")),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"comment": _comment, "wrapped": _wrapped, "continued": _continued}
    return environment.get_template(template).render(values)


def _fill(text: str, first: str, later: str) -> str:
    if len(first) + len(text) <= _LINE_LENGTH:
        return f"{first}{text}".rstrip()
    return textwrap.fill(
        text,
        _LINE_LENGTH,
        initial_indent=first,
        subsequent_indent=later,
        break_long_words=False,
        break_on_hyphens=False,
    )


def _comment(text: str, opening: str) -> str:
    """Every line starts with `opening`. All text from a model must pass through here."""
    return _fill(one_line(text), f"{opening} ", f"{opening} ")


def _wrapped(code: str, indent: int = 0) -> str:
    return _fill(code, " " * indent, " " * (indent + 4))


def _continued(code: str, indent: int = 0) -> str:
    """Breaks lines only after an operator: Promela takes any other line break for the end of a statement."""
    glued = re.sub(r"(?<!&&)(?<!\|\|)(?<!->)(?<!;) ", "\0", code)
    return _wrapped(glued, indent).replace("\0", " ")
