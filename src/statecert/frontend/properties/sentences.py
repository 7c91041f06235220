"""Gives a sentence its meaning in a system."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import reduce

from statecert.base.diagnostics import Code, InputError, error
from statecert.base.sentences import Timing
from statecert.base.source import Span
from statecert.base.spelling import folded, is_near_miss
from statecert.frontend.instance.survey import Survey
from statecert.frontend.instance.tree import Instance, Scope
from statecert.frontend.problems import UnreadError
from statecert.frontend.properties.catalogue import both, undecidable
from statecert.frontend.properties.formulas import Formulas
from statecert.frontend.semantic import terms
from statecert.frontend.semantic.declarations import Declaration
from statecert.frontend.semantic.features import Feature
from statecert.frontend.semantic.kinds import REQUIREMENTS, Kind
from statecert.model.operators import Measure, Window
from statecert.model.system import Logic, Property
from statecert.model.text import amount_text
from statecert.syntax.directives import Directive, unquoted
from statecert.syntax.formula import path_parts
from statecert.syntax.sentence import parse_sentence
from statecert.transform.sentences import formula_of, has_an_end

_THINGS = (Kind.PART, Kind.ITEM)
_ENDLESS = "'finally' has no meaning here: runs never end, so this scope has no last point, and nothing is asked"


def sentence_of(directive: Directive, home: Declaration) -> Span:
    """In a requirement, the directive alone stands for its `doc`."""
    if directive.arguments.text or home.kind not in REQUIREMENTS or not home.doc_span:
        return unquoted(directive.arguments)
    return home.doc_span


def sentences_of(requirement: Feature) -> Iterator[tuple[Directive, Span, Declaration]]:
    """Each with its text and its home. The directive alone also makes a sentence of each more special `doc`."""
    bodies = requirement.classifiers
    for position, home in reversed(list(enumerate(bodies))):
        for directive in (each for each in home.directives if each.word == "shall"):
            yield directive, sentence_of(directive, home), home
            for heir in () if directive.arguments.text else bodies[:position]:
                if heir.doc_span and not any(e.word == "shall" and not e.arguments.text for e in heir.directives):
                    yield replace(directive, span=heir.doc_span), heir.doc_span, heir


def may_be_about(text: Span, declarations: Iterable[Declaration]) -> bool:
    """Whether its component is among them."""
    wanted = folded(_component_of(text)[0])
    return any(each.kind in (*_THINGS, Kind.STATE) and folded(each.name) == wanted for each in declarations)


def parts_named(texts: Iterable[Span], declarations: Iterable[Declaration]) -> list[Declaration]:
    """As the component of one of those sentences."""
    wanted = {folded(_component_of(each)[0]) for each in texts}
    return [each for each in declarations if wanted and each.kind in _THINGS and folded(each.name) in wanted]


def check_spelling(text: Span, parts: Iterable[str]) -> None:
    """Of a component that names nothing. Its sentence would be checked of whatever has its names."""
    name, place = _component_of(text)
    if meant := next((each for each in parts if is_near_miss(name, each)), None):
        raise error(Code.E_UNKNOWN_NAME, f"unknown component '{name}'", place, f"did you mean '{meant}'?")


def _component_of(text: Span) -> tuple[str, Span]:
    component = parse_sentence(text).component
    return path_parts(component.text if component else "")[-1].partition("[")[0], component or text


class Sentences:
    def __init__(self, survey: Survey, formulas: Formulas) -> None:
        self._survey, self._formulas = survey, formulas
        self.unfitting: dict[Span, InputError] = {}  # those with a name that this system does not have

    def components(self, text: Span, within: Instance) -> list[Instance]:
        """The parts and machines that go by the name of its component, or are of that type."""
        component = parse_sentence(text).component
        wanted = tuple(map(folded, path_parts(component.text if component else "")))

        def spellings(each: Instance) -> Iterator[tuple[str, ...]]:
            yield tuple(map(folded, each.names[-len(wanted) :]))
            yield from ((folded(one.name),) for one in each.feature.classifiers)

        parts = (each for each in self._survey.parts if each.kind in _THINGS)
        found = [
            e for e in dict.fromkeys((*parts, *self._survey.machines)) if e.is_in(within) and wanted in spellings(e)
        ]
        return [each for each in found if not any(one in found for one in list(each.lineage())[1:])]

    def property(self, name: str, text: Span, span: Span, scope: Scope, requirement: Scope | None = None) -> Property:
        """It must hold of each instance that its component names. Names are looked up there first."""
        places = self.components(text, scope.instance) or [scope.instance]
        try:
            each = (self._of(name, text, span, scope._replace(instance=place), requirement) for place in places)
            return reduce(both, each)
        except InputError as failure:
            return self.left_open(name, text, span, failure)

    def left_open(self, name: str, text: Span, span: Span, failure: InputError) -> Property:
        """For a sentence or a formula that is unread, or names what this system lacks. Other failures are raised."""
        if not isinstance(failure, UnreadError):
            if failure.diagnostics[0].code is not Code.E_UNKNOWN_NAME:
                raise failure
            self.unfitting[span] = failure
        return undecidable(name, text.one_line, span, str(failure))

    def _of(self, name: str, text: Span, span: Span, scope: Scope, requirement: Scope | None) -> Property:
        written, home = parse_sentence(text), scope.declaration
        sentence = written.mapped(lambda each: self._formulas.meaning(home.binder.term(each, home), scope, requirement))
        window = longer = remark = None
        if written.duration:
            duration = home.binder.term(written.duration, home)
            window = Window(*self._formulas.amount(duration, scope))
            if written.timing is Timing.AFTER:
                longer = self._one_more(window, duration, scope)
                ends = (amount_text(each.high or 0, each.measure) for each in (window, longer))
                remark = "'after' is read as FRET reads it: not within {}, and within {}".format(*ends)
        if written.timing is Timing.FINALLY and not has_an_end(written.scope):
            remark = _ENDLESS
        shown = written.mapped(lambda each: each.span.one_line)
        shown = shown._replace(duration=window and amount_text(window.high or 0, window.measure))
        found = Property(name, Logic.LTL, formula_of(sentence, window, longer), text.one_line, span)
        return replace(found, remark=remark, sentence=shown)

    def _one_more(self, window: Window, duration: terms.Term, scope: Scope) -> Window:
        if window.measure is not Measure.TIME:
            return window._replace(high=(window.high or 0) + 1)
        if not isinstance(duration, terms.Quantity):
            hint = "it gives the response one more of that unit; or write 'for' and 'within' in two sentences"
            raise error(Code.E_DIRECTIVE, "'after' needs a number and a unit", duration.span, hint)
        unit = self._formulas.amount(duration._replace(value=terms.Literal(duration.span, 1)), scope)[1]
        return window._replace(high=(window.high or 0) + unit)
