"""Collects diagnostics, so that one error does not hide the next."""

from statecert.base.diagnostics import Code, Diagnostic, InputError
from statecert.base.source import Span


class UnreadError(InputError):
    """Valid text that has no meaning here. Whoever catches it must account for what that text could do."""

    def __init__(self, what: str, span: Span, help: str | None = None) -> None:
        super().__init__(Diagnostic(Code.E_UNSUPPORTED, f"{what} is not read", span, help=help))
        self.what, self.span, self.help = what, span, help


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
