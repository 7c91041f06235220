"""The OMG pilot judges our examples and our table of the library, and our harness reports what it says."""

import random
from pathlib import Path

from statecert.base.source import Source
from statecert.frontend import library
from support.pilot import Group, ask, by_folder, read

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"

USER = Source(
    "user",
    """package User { // 🚀 is two characters to Java
    private import Kit::*;
    alias Box for Kit::Tank;
    part tank : Box { attribute :>> level = 2 [SI::m]; port drain : ~Fill; }
    action top : Pump { in rate; }
    state run : Mode {
        entry action begin;
        state on;
        transition first on accept go : Go if go.force > tank.level then on;
    }
}""",
)
KIT = Source(
    "kit",
    """package Kit {
    port def Fill;
    attribute def Go { attribute force; }
    part def Tank { attribute level; }
    action def Pump { in speed; }
    state def Mode { entry action prepare; }
}""",
)
HIDING = Source("hiding", "package ScalarValues;")
WRONG = Source("wrong", "package Wrong {\n  attribute n : ScalarValues::Real;\n  part tank : Kit::Tank;\n}")
UNPARSED = Source("unparsed", "package Unparsed {\n  part def ;;; = \n}")


def library_members():
    """Names that each has, and some that it may have lost to a redefinition."""
    owners = """SI Time USCustomaryUnits ISQ::MassValue Parts::parts States::StateAction States::stateActions
        Actions::acceptActions States::StateAction::stateTransitions Requirements::RequirementCheck"""
    draw = random.Random(1)
    return [
        (owner, name)
        for owner in owners.split()
        for name in (*draw.sample(sorted(library.entry(owner).member_names()), 8), "self", "rank", "startShot", "kg")
    ]


def test_with_the_pilot():
    """One test, so that Java starts once however the tests are shared out."""
    ours = read(EXAMPLES / "library" / "Statecert.sysml")
    paths = sorted(set(EXAMPLES.rglob("*.sysml")) - {Path(ours.name)})
    members = library_members()
    aliases = "".join(f"package P{n} {{ alias a for {owner}::'{name}'; }}\n" for n, (owner, name) in enumerate(members))
    groups = [
        Group((USER,), (KIT,)),
        *(Group((each,)) for each in (HIDING, WRONG, UNPARSED, Source("aliases", aliases))),
    ]
    groups += [Group((ours,)), *(Group((read(path),), (ours,)) for path in paths)]

    user, _, wrong, unparsed, aliased, *examples = (answer for (answer,) in ask(groups, validate=True, resolve=True))

    check_references(user)
    check_redefinitions(user)
    assert {issue.line for issue in wrong.errors} == {3}, "a group sees the library, and no earlier group"
    assert [each.span.text for each in wrong.references if each.target is None] == ["Kit::Tank"]
    assert unparsed.errors[0].line == 2

    found = (library.entry(owner).member(name) for owner, name in members)
    assert [each and each.path for each in found] == [each.target and each.target.path for each in aliased.references]

    assert len(examples) > 10
    assert {answer.source.name: answer.errors for answer in examples if answer.errors} == {}


def check_references(answer):
    assert answer.errors == []
    assert [(each.span.text, each.role, each.target.path) for each in answer.references] == [
        ("Kit", "NamespaceImport", "Kit"),
        ("Kit::Tank", "Alias", "Kit::Tank"),
        ("Box", "FeatureTyping", "Kit::Tank"),
        ("level", "Redefinition", "Kit::Tank::level"),
        ("SI::m", "FeatureReferenceExpression", "SI::metre"),
        ("Fill", "ConjugatedPortTyping", "Kit::Fill"),
        ("Pump", "FeatureTyping", "Kit::Pump"),
        ("Mode", "FeatureTyping", "Kit::Mode"),
        ("on", "TransitionUsage", "User::run::on"),
        ("Go", "FeatureTyping", "Kit::Go"),
        ("go", "FeatureReferenceExpression", "User::run::::accepter::go"),
        ("force", "FeatureChainExpression", "Kit::Go::force"),
        ("tank", "FeatureReferenceExpression", "User::tank"),
        ("level", "FeatureChainExpression", "User::tank::level"),
        ("on", "ReferenceSubsetting", "User::run::on"),
    ]
    targets = {each.span.text: each.target for each in answer.references}
    assert (targets["Box"].span.source, targets["Box"].name_span.text) == (KIT, "Tank")
    assert (targets["level"].span.text, targets["level"].name_span) == ("attribute :>> level = 2 [SI::m];", None)
    assert targets["go"].name_span.start == USER.text.index("go :")
    assert targets["SI::m"].span is None


def check_redefinitions(answer):
    features = {each.declaration.span.text: each for each in answer.features}
    assert {each.path for each in features["in rate;"].redefines} == {"Kit::Pump::speed"}
    begin = features["entry action begin;"]
    assert "States::StateAction::entryAction" in {each.path for each in begin.directly}
    assert "StatePerformances::StatePerformance::entry" in {each.path for each in begin.redefines - begin.directly}


def test_a_folder_gets_the_nearest_packages_that_it_names():
    user = Source("a/x/user.sysml", "package U { import 'The Kit'::*; /* Unused::x */ part p : Own::P; package Own; }")
    near = Source("a/y/kit.sysml", "package 'The Kit' { import Base2::*; }")
    far = Source("b/kit.sysml", "package 'The Kit';")
    base = Source("c/base.sysml", "package Base2;")
    others = Source("d/others.sysml", "package Unused; package Own;")
    assert by_folder([far, others, base, near, user])[0] == Group((user,), (near, base))
