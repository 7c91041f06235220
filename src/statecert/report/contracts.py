"""Which proofs rest on which contracts, and what stands behind each contract."""

from collections.abc import Iterator

from statecert.model.contracts import Contract
from statecert.report.document import Badge, Block, Paragraph, Table, Text, code, faint, joined, lines
from statecert.report.subject import Subject
from statecert.verify.composition import proofs_of
from statecert.verify.results import verdict_word


def has_contracts(subject: Subject) -> bool:
    return any(each.contract for system, _ in subject.systems() for each in system.assumptions)


def contracts(subject: Subject) -> Iterator[Block]:
    systems, results = zip(*subject.systems(), strict=True)
    rows: list[tuple[Text, ...]] = []
    for system, result in subject.systems():
        by_name: dict[str, list[Contract]] = {}
        for contract in filter(None, (each.contract for each in system.assumptions)):
            by_name.setdefault(contract.name, []).append(contract)
        for name, own in by_name.items():
            proofs = {id(found): found for each in own for found in proofs_of(each, system, systems, results)}
            backing: list[Text] = [[Badge(verdict_word(e)), " ", subject.property_link(e)] for e in proofs.values()]
            if any(each.proved_in is None for each in own):
                why = "no property says so" if own[0].is_premise else "the part has no behaviour yet"
                backing.append(lines(Badge("assumed"), faint(why)))
            resting = joined(subject.property_link(each) for each in result.properties if name in each.rests_on)
            texts = lines(*map(code, dict.fromkeys(each.text for each in own)))
            rows.append((lines(name, faint(f"in {system.name}")), texts, lines(*backing), resting or "none"))
    yield Paragraph(
        "The rest of a system sees each of these parts only through its contract. A proof that rests on a contract "
        "stands if the part is proved to keep it. If the part has no behaviour yet, the contract is an assumption."
    )
    yield Table(("Contract", "Says", "Backed by", "Proofs that rest on it"), rows)
