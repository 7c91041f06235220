"""How a verification is run."""

from statecert.base.records import record

DEFAULT_TIMEOUT = 60.0


@record
class VerifyOptions:
    engine: str = "auto"  # for the properties
    bound: int | None = None
    timeout: float = DEFAULT_TIMEOUT  # seconds for each property, and for each kind of built-in check
    reductions: bool = True  # the cone of influence, and the partition of inputs
    explains: bool = True  # hollow parts, witnesses and needed assumptions of proved properties
    certifies: bool = False
    mutates: bool = False
    tries_alternatives: bool = False
    jobs: int = 1
    cluster: str | None = None
    budget: float | None = None  # seconds for everything
    finds_cut_sets: bool = False
    max_order: int | None = None
    mission_hours: float | None = None
    avoids_bdd: bool = False  # set after a BDD operation had to be stopped from outside
    checking_engine: str = "auto"  # for the built-in checks and the evidence; only tests force one
