"""A verifier for SysML v2 state machines. The names in `__all__` are its whole public interface."""

from statecert.api import Model, load, load_text
from statecert.base.diagnostics import Diagnostic, InputError
from statecert.requirements.matrix import RequirementResult, Status
from statecert.results.outcome import Results
from statecert.simulate.traces import Trace, TraceStep
from statecert.verify.results import Alternative, Finding, Mutant, Outcome, PropertyResult, SystemResult, Verdict
from statecert.version import __version__

__all__ = [
    "Alternative",
    "Diagnostic",
    "Finding",
    "InputError",
    "Model",
    "Mutant",
    "Outcome",
    "PropertyResult",
    "RequirementResult",
    "Results",
    "Status",
    "SystemResult",
    "Trace",
    "TraceStep",
    "Verdict",
    "__version__",
    "load",
    "load_text",
]
