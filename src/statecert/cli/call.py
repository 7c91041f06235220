"""What a report records of the command line."""

import os
import shlex
from argparse import Namespace

from statecert.report.subject import Call


def call_of(arguments: Namespace) -> Call:
    switches = {
        "--untimed": arguments.untimed,
        "--ordered": arguments.ordered,
        "--mutate": arguments.mutate or arguments.min_mutation_score is not None,
        "--alternatives": arguments.alternatives,
        "--cut-sets": arguments.seeks_cut_sets,
        "--no-reductions": arguments.no_reductions,
        "--no-explain": arguments.no_explain,
    }
    gates = {
        "-Werror": arguments.werror,
        "--strict": arguments.strict,
        "--races": arguments.races,
        "--req-audit": arguments.req_audit,
        f"--min-mutation-score {arguments.min_mutation_score or 0:g}%": arguments.min_mutation_score is not None,
    }
    depth = "" if arguments.bound is None else f"; {arguments.bound} steps for bounded checks"
    depth += f"; {arguments.budget:g} s for the whole run" if arguments.budget else ""
    depth += "" if arguments.max_order is None else f"; cut sets up to order {arguments.max_order}"
    options = (
        ("Engine", arguments.engine),
        ("Limits", f"{arguments.timeout:g} s for each property{depth}"),
        ("System picked", arguments.top or ""),
        ("Properties picked", ", ".join(arguments.only)),
        ("Initial states given", ", ".join(arguments.initial)),
        ("Switches", " ".join(flag for flag, is_on in switches.items() if is_on) or "none"),
        ("Gates", " ".join(flag for flag, is_on in gates.items() if is_on) or "none"),
    )
    files = [("requirements", each) for each in dict.fromkeys(arguments.requirements)]
    files += [(role, name) for role in arguments.other_inputs if (name := getattr(arguments, role))]
    epoch = os.environ.get("SOURCE_DATE_EPOCH")
    command = (f"SOURCE_DATE_EPOCH={shlex.quote(epoch)} " if epoch else "") + shlex.join(
        ("statecert", *arguments.words)
    )
    return Call(arguments.name, arguments.standard, command, options, tuple(files))
