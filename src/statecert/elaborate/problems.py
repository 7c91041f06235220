"""Collects diagnostics, so that one error does not hide the next."""

from statecert.base.diagnostics import Code, Diagnostic, InputError, error
from statecert.base.source import Span


class Problems:
    def __init__(self) -> None:
        self.found: dict[Diagnostic, None] = {}
        self.errors: dict[Diagnostic, None] = {}

    def add(self, *diagnostics: Diagnostic) -> None:
        self.found.update(dict.fromkeys(diagnostics))
        self.errors.update(dict.fromkeys(each for each in diagnostics if each.code.is_input_error))

    def refuse(self, failure: InputError) -> None:
        self.add(*failure.diagnostics)

    def collecting(self) -> "Problems":
        """In its `with` block, an InputError is added and not raised."""
        return self

    def __enter__(self) -> None:
        pass

    def __exit__(self, _: object, failure: BaseException | None, __: object) -> bool:
        if isinstance(failure, InputError):
            self.refuse(failure)
        return isinstance(failure, InputError)

    @property
    def has_errors(self) -> bool:
        return bool(self.errors)


def unsupported(what: str, span: Span, help: str | None = None) -> InputError:
    return error(Code.E_UNSUPPORTED, f"{what} is not supported", span, help)
