"""The engines that there are. To add one, or a variant of one, write an `Entrant` and give it a row here."""

from importlib import import_module

from statecert.base.records import record
from statecert.engines.entrant import Entrant


@record
class Registration:
    name: str  # `VerifyOptions.engine` can force this one alone
    flag: str | None  # the value of `--engine` that forces it and its variants; none if only `auto` runs it
    entrant: str | None  # a class under `engines/`, imported late; none for a checker that takes whole properties
    is_automatic: bool = True

    def load(self) -> type[Entrant]:
        module, _, name = (self.entrant or "").rpartition(".")
        found: type[Entrant] = getattr(import_module(f"statecert.engines.{module}"), name)
        return found


# In the order in which they get a question.
REGISTRY = (
    Registration("bdd", "bdd", "entrants.Bdds"),
    Registration("reduction", "explicit", "explicit.entrants.Reduction"),
    Registration("reduced zones", "explicit", "explicit.entrants.ReducedZones"),
    Registration("zones", "explicit", "explicit.entrants.Zones"),
    Registration("states", "explicit", "explicit.entrants.States"),
    Registration("abstraction", None, "abstraction.entrant.Abstractions"),
    Registration("solver", None, "entrants.Solver"),
    Registration("bmc", "bmc", "entrants.BoundedSearch", is_automatic=False),
    Registration("induction", "induction", "entrants.Induction", is_automatic=False),
    Registration("nuxmv", "nuxmv", None, is_automatic=False),
)
ENGINES = ("auto", *dict.fromkeys(each.flag for each in REGISTRY if each.flag))


def chosen(engine: str) -> list[Registration]:
    """Those that answer questions when that engine is asked for."""
    forced = [each for each in REGISTRY if engine in (each.name, each.flag) and each.entrant]
    return forced or [each for each in REGISTRY if each.is_automatic]


def variants_of(name: str) -> set[str]:
    """With itself."""
    flag = next(each.flag for each in REGISTRY if each.name == name)
    return {name, *(each.name for each in REGISTRY if flag and each.flag == flag)}
