"""Checks that a system, verified on its own, does not rest on data that a machine outside it changes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from statecert.base.diagnostics import Code, Diagnostic
from statecert.elaborate.nodes import Node
from statecert.elaborate.system import Elaborated


def may_be_disturbed(root: Node, result: Elaborated) -> bool:
    """Nothing else can name the attributes of a definition that is verified by itself."""
    return any(not root.element.is_definition or root not in each.lineage() for each in result.settled)


class Isolation:
    def __init__(self, results: Iterable[Elaborated]) -> None:
        self._writers: dict[Node, list[Node]] = defaultdict(list)
        for result in results:
            for machine, targets in result.targets.items():
                for target in dict.fromkeys(targets):
                    self._writers[target].append(machine)

    def breaches(self, root: Node, result: Elaborated) -> Iterator[Diagnostic]:
        for feature, is_variable in result.settled.items():
            if outsider := next((each for each in self._writers.get(feature, ()) if each not in result.targets), None):
                message = f"{feature.label} is assigned by {outsider.path}, outside the system {root.label}"
                code = Code.W_ACTION_NEVER_RUNS if is_variable else Code.E_UNSUPPORTED
                yield Diagnostic(code, message, feature.span, help="verify one part that holds both")
