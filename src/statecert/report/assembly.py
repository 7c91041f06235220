"""Puts the sections together."""

from statecert.report import findings, tracing
from statecert.report.changes import changes
from statecert.report.clock import moment_of_run
from statecert.report.contracts import contracts, has_contracts
from statecert.report.document import Document, Section
from statecert.report.evidence import Evidence
from statecert.report.identity import identity
from statecert.report.runs import Pictures
from statecert.report.safety import safety
from statecert.report.scope import scope
from statecert.report.standards import standard, standard_named
from statecert.report.subject import Subject
from statecert.report.summary import front_page
from statecert.report.topology import topology
from statecert.version import __version__


def subtitle() -> str:
    return f"statecert {__version__} · {moment_of_run():%Y-%m-%d %H:%M} UTC"


def audit_report(subject: Subject) -> Document:
    pictures = Pictures(subject)
    evidence = Evidence(subject, pictures)
    sections, has_faults = [], any(each.faults for each in subject.results.systems)
    if subject.results.changes is not None:
        sections.append(Section("changes", "Changes since the baseline", list(changes(subject, pictures.charts))))
    sections += [
        Section("identity", "Identity", list(identity(subject))),
        Section("scope", "Scope", list(scope(subject))),
        Section("requirements", "Requirements", list(evidence.requirements())),
        Section("properties", "Properties", list(evidence.properties())),
        *([Section("contracts", "Contracts", list(contracts(subject)))] if has_contracts(subject) else []),
        *([Section("safety", "Safety analysis", list(safety(subject, pictures)))] if has_faults else []),
        *([Section("topology", "Topology", list(topology(subject)))] if subject.results.topologies else []),
        Section("findings", "Findings", list(findings.findings(subject, pictures))),
        Section("waivers", "Waivers", list(findings.waivers(subject))),
        Section("tracing", "Tracing", list(tracing.tracing(subject, pictures.charts))),
        Section("coverage", "Coverage", list(tracing.coverage(subject))),
        Section("statecharts", "Statecharts", list(pictures.charts.statecharts())),
    ]
    if subject.call.standard:
        text = standard_named(subject.call.standard)
        sections.append(Section("standard", f"Use under {text['title']}", list(standard(subject, text))))
    return Document("Verification report", subject.name, subtitle(), list(front_page(subject)), sections)
