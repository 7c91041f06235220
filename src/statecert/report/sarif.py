"""The results as SARIF 2.1.0, for code scanning."""

import json
from pathlib import Path
from typing import Any
from urllib.parse import quote

from statecert.base.source import Span
from statecert.report.concerns import Concern, concerns
from statecert.results.outcome import Results
from statecert.simulate.traces import Trace
from statecert.version import __version__

Json = dict[str, Any]
_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_MOST_FLOW_STEPS = 200


def sarif(results: Results, main_file: str) -> str:
    """What has no place of its own is put at the top of `main_file`, as code scanning rejects a result without one."""
    found = [each for each in concerns(results) if not each.waived_because]
    waived = [each for each in concerns(results) if each.waived_because]
    rules = {each.rule: each for each in found}
    driver = {"name": "statecert", "version": __version__, "rules": [_rule(each) for each in rules.values()]}
    run = {
        "tool": {"driver": driver},
        "invocations": [{"executionSuccessful": results.exit_code != 2, "exitCode": results.exit_code}],
        "columnKind": "unicodeCodePoints",
        "results": [_result(each, list(rules).index(each.rule), main_file) for each in found],
        # GitHub ignores the suppression of a result, and would open an alert for it.
        "properties": {"waived": [_waived(each, main_file) for each in waived]},
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=1) + "\n"


def _rule(concern: Concern) -> Json:
    words = concern.name.removeprefix("E_").removeprefix("W_").replace("_", " ").capitalize()
    return {
        "id": concern.rule,
        "name": concern.name,
        "shortDescription": {"text": words},
        "defaultConfiguration": {"level": concern.severity},
    }


def _message(text: str) -> Json:
    """Braces would be placeholders, and `](` would make a link."""
    return {"text": text.replace("{", "{{").replace("}", "}}").replace("](", "] (")}


def _result(concern: Concern, rule: int, main_file: str) -> Json:
    result = {
        "ruleId": concern.rule,
        "ruleIndex": rule,
        "level": concern.severity,
        "message": _message(concern.message),
        "locations": [_place(concern.span) if concern.span else _location(main_file, {"startLine": 1})],
    }
    if concern.trace and (flow := _flow(concern.trace)):
        result["codeFlows"] = [{"threadFlows": [{"locations": flow}]}]
    return result


def _waived(concern: Concern, main_file: str) -> Json:
    result = _result(concern, 0, main_file)
    return {key: result[key] for key in ("ruleId", "message", "locations")} | {"justification": concern.waived_because}


def _flow(trace: Trace) -> list[Json]:
    return [
        {
            "location": _location(firing.file, {"startLine": firing.line})
            | {"message": _message(f"{number}. {step.summary}: {firing.source} -> {firing.target or firing.source}")}
        }
        for number, step in enumerate(trace.steps, 1)
        for firing in step.transitions
    ][-_MOST_FLOW_STEPS:]


def _place(span: Span) -> Json:
    line, column = span.source.position(span.end)
    region = {"startLine": span.line, "startColumn": span.column, "endLine": line, "endColumn": column}
    return _location(span.source.name, region)


def _location(name: str, region: Json) -> Json:
    path = Path(name)
    path = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
    uri = path.as_uri() if path.is_absolute() else quote(path.as_posix(), errors="surrogateescape")
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}
