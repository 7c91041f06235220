"""Small models written in place."""

from pathlib import Path

import statecert

EXAMPLES = Path(__file__).parents[2] / "examples"


def machine(body, *directives, parallel=False):
    comments = "".join(f"//@fsm:{each}\n" for each in directives)
    return f"state def M {'parallel ' * parallel}{{\n{comments}{body}\n}}\n"


def verified(text, untimed=False, ordered=False, **options):
    results = statecert.load_text(text, untimed=untimed, ordered=ordered).verify(**options)
    assert results.exit_code != 2, results.diagnostics
    assert "W_INTERNAL" not in findings(results), results.diagnostics
    return results


def verdicts(results):
    return ["vacuous" if each.vacuous else each.verdict.value for each in results.properties]


def findings(results):
    return {each.code.name for each in results.diagnostics}


def finding(results, name):
    return next(each for system in results.systems for each in system.findings if each.diagnostic.code.name == name)
