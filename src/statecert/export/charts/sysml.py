"""Standard SysML v2. What the standard has no words for goes into `//@fsm:` comments, with a warning."""

from statecert.base.source import Span
from statecert.export.charts.actions import braced
from statecert.export.charts.chart import Chart
from statecert.export.charts.declarations import Declarations
from statecert.export.charts.naming import escaped
from statecert.export.charts.terms import number
from statecert.export.formats import Export, Request
from statecert.export.templates import render
from statecert.frontend.workspace.notations import EXPORT_MARK
from statecert.model.chart import Shape, State, Transition, Trigger, Varying
from statecert.model.expr import INT, variables_of
from statecert.model.statements import Block, read_by, statements_in
from statecert.syntax.lexer import unquote

_HELPERS = {
    "Choice": "package Statecert { state def Choice; }",
    "Priority": "metadata def Priority { attribute value : Integer; }",
    "Deferred": "metadata def Deferred { attribute events : String[1..*]; }",
    "OnlyAtStart": "metadata def OnlyAtStart;",
    "anytime": "attribute anytime : Time::TimeInstantValue;",
}


def export(request: Request) -> Export:
    chart = Chart(request, plain_names=False)
    writer = _Writer(chart)
    system = writer.system()
    declarations = writer.declarations
    helpers = writer.used | ({"OnlyAtStart"} if declarations.bounds_a_start else set())
    groups = [
        [text for name, text in _HELPERS.items() if name in helpers],
        declarations.types(),
        [f"action def {name};" for name in chart.actions.opaque],
        declarations.requirements(),
        system,
    ]
    package = chart.names.claim(f"{unquote(writer.name)}Model")
    text = render(
        "sysml.j2", mark=EXPORT_MARK, notes=chart.notes, name=package, groups=[each for each in groups if each]
    )
    return Export(text, chart.warnings("SysML"))


def _comments(directives: list[str]) -> list[str]:
    return [f"//{each}" for each in directives]


class _Writer:
    def __init__(self, chart: Chart) -> None:
        self._chart, self._names, self._owned = chart, chart.names, chart.by_owner()
        self.declarations = Declarations(chart)
        self.used: set[str] = set()
        is_single = len(chart.roots) == 1
        self.name = self._names[chart.roots[0]] if is_single else self._names.claim(unquote(chart.system.name))

    def system(self) -> list[str]:
        chart, declarations = self._chart, self.declarations
        shared = [*_comments(list(declarations.directives())), *declarations.attributes()]
        ending = _comments(declarations.links(None))
        if len(chart.roots) != 1:
            machines = [line for root in chart.roots for line in ("", *self._state(root, "exhibit state"))]
            return braced(f"part def {self.name}", [*shared, *declarations.ports(), *machines, *ending])
        root = chart.roots[0]
        body = self._body(root)
        # Only a usage can be the end of a transition.
        is_usage = any(root in (each.target, each.source) for each in chart.transitions if not each.is_decision)
        head = f"{'state' if is_usage else 'state def'} {self.name}{' parallel' * (root.shape is Shape.PARALLEL)}"
        opening = [*shared, *declarations.ports()]
        lines = braced(head, [*opening, *[""] * bool(opening), *body, *ending, *_comments(declarations.links(root))])
        return _comments(["@fsm:final"] * root.marked_final) + lines

    def _lacks(self, what: str, how: str, span: Span) -> None:
        self._chart.note(f"{what} has no standard form, and {how}, which only statecert reads", span)

    def _state(self, state: State, keyword: str = "state") -> list[str]:
        before = _comments(self.declarations.links(state) + ["@fsm:final"] * state.marked_final)
        head = f"{keyword} {self._names[state]}"
        if state.shape is Shape.CHOICE:
            self.used.add("Choice")
            self._lacks("a choice", "is a state of the type Choice", state.span)
            return [*before, f"{head} : Statecert::Choice;"]
        body = self._body(state)
        return before + (braced(head + " parallel" * (state.shape is Shape.PARALLEL), body) if body else [f"{head};"])

    def _body(self, state: State) -> list[str]:
        chart, machine, owned = self._chart, self._chart.machine_of[state], self._owned.get(state, [])
        lines = _comments(list(self.declarations.of_machine(machine))) if state in chart.roots else []
        initials = [each for each in owned if each.trigger is Trigger.INITIAL]
        behaviour = chart.behaviour(state)
        if len(initials) == 1 and (short := self._short_initial(initials[0])):
            entry = self._action("entry", behaviour.pop("entry", ()), ";") or ["entry;"]
            lines += [*entry[:-1], f"{entry[-1]} {short}"]
        elif initials:
            start, entry = self._names.claim(f"enter_{state.name}"), chart.actions.body(behaviour.pop("entry", ()))
            lines += braced(f"entry action {start}", entry) if entry else [f"entry action {start};"]
            lines += [line for each in initials for line in self._transition(each, state, start)]
        lines += [line for role, block in behaviour.items() for line in self._action(role, block, ";")]
        if state.defers:
            events = (unquote(self._names[chart.system.event[path]]) for path in dict.fromkeys(state.defers))
            listed = ", ".join(f'"{escaped(each)}"' for each in events)
            lines.append(f"@Deferred {{ events = ({listed}); }}")
            self.used.add("Deferred")
            self._lacks("deferring an event", "is the metadata Deferred", state.span)
        lines += [line for child in chart.children(state) for line in self._state(child)]
        for each in owned:
            lines += [] if each in initials else self._transition(each, state, self._path(each.source, state))
        return lines

    def _short_initial(self, initial: Transition) -> str | None:
        lines = self._transition(initial, initial.source, "")
        short = f"then {self._path(initial.target or initial.source, initial.source)};"
        return short if lines == [f"transition first {short}"] else None

    def _action(self, head: str, block: Block, ending: str = "") -> list[str]:
        lines = self._chart.actions.body(block)
        if len(lines) == 1 and lines[0].startswith(("action :", "assign ")):
            return [f"{head} {lines[0].removesuffix(';')}{ending}"]
        return braced(f"{head} action", lines) if lines else []

    def _path(self, state: State, owner: State) -> str:
        if state.shape in (Shape.DONE, Shape.TERMINATED):
            return "done"
        line, around = self._chart.lineage(state), self._chart.lineage(owner)
        return ".".join(self._names[each] for each in [each for each in line if each not in around] or [state])

    def _transition(self, transition: Transition, owner: State, source: str) -> list[str]:
        chart, clauses = self._chart, self._chart.clauses(transition)
        words = ["transition", *([self._names[transition]] if transition.is_named else []), "first", source]
        words += [f"accept {self._trigger(transition, clauses.word)}"] if clauses.word else []
        words += [f"if {chart.terms.expression(clauses.guard)}"] if clauses.guard else []
        effect = self._action("do", transition.effect) or [""]
        lines = [" ".join([*words, effect[0]]).rstrip(), *effect[1:]]
        lines[-1] += f" then {self._path(transition.target or transition.source, owner)}"
        if (rank := chart.rank(transition)) is not None:
            self.used.add("Priority")
            self._lacks("a priority or an 'else'", "is the metadata Priority", transition.span)
        lines[-1] += ";" if rank is None else f" {{ @Priority {{ value = {number(rank, INT)[0]}; }} }}"
        return _comments(self.declarations.links(transition) + self._marks(transition)) + lines

    def _marks(self, transition: Transition) -> list[str]:
        target, history = transition.target, transition.history
        marks = {
            "history": f"history {history.name.lower()}" if history else None,
            "an internal transition": None if target else "internal",
            "a repeating timer": "every" if transition.repeats else None,
            "terminating": "terminate" if target and target.shape is Shape.TERMINATED else None,
        }
        for what, mark in marks.items():
            if mark:
                self._lacks(what, f"is marked with //@fsm:{mark.split()[0]}", transition.span)
        return [f"@fsm:{mark}" for mark in marks.values() if mark]

    def _trigger(self, transition: Transition, word: str | None) -> str:
        chart, signal = self._chart, transition.signal
        if signal:
            read = variables_of(
                transition.guard, *(x for each in statements_in(transition.effect) for x in read_by(each))
            )
            name = "" if chart.terms.fields.isdisjoint(read) else f"{chart.terms.payload} : "
            port = chart.actions.port(chart.machine_of[transition.source], signal.port) if signal.port else None
            return name + self._names[chart.system.event[signal.event]] + (f" via {port}" if port else "")
        if isinstance(transition.delay, Varying):
            return f"after ({chart.terms.expression(transition.delay.seconds)}) [SI::s]"
        if transition.delay is not None:
            return f"after {number(transition.delay, INT)[0]} [SI::s]"
        if word == "at":
            self.used.add("anytime")
            return "at anytime"
        return f"when {chart.terms.expression(transition.condition)}"
