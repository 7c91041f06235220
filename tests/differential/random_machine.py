"""One random state hierarchy, as the lines of its body."""

from dataclasses import dataclass, field
from itertools import count

from differential.random_activities import RandomActivity


@dataclass(eq=False)
class _State:
    name: str
    parent: "_State | None"
    is_parallel: bool = False
    children: list = field(default_factory=list)
    lines: list = field(default_factory=list)  # choices and transitions

    @property
    def path(self):
        return f"{self.parent.path}.{self.name}" if self.parent.parent else self.name

    def below(self):
        return [each for child in self.children for each in (child, *child.below())]


class Names:
    """Hands out the names of states and transitions, and keeps them for the formulas."""

    def __init__(self):
        self._numbers = count(1)
        self.states, self.transitions = [], []
        self.paths = []  # of the states of the machines that are finished

    def fresh(self, prefix, kept_in=None):
        name = f"{prefix}{next(self._numbers)}"
        if kept_in is not None:
            kept_in.append(name)
        return name


def indented(lines):
    return [f"    {line}" for line in lines]


class RandomMachine:
    def __init__(self, random, features, data, events, names, part, is_large):
        self._random, self._features, self._data, self._events = random, features, data, events
        self._names, self._part = names, part
        self._root = _State("", None)
        self._grow(self._root, random.randint(2, 4 if is_large else 3))
        for _ in range(random.choice((1, 1, 2)) if is_large and "nesting" in features else 0):
            self._nest(random.choice([each for each in self._root.below() if not each.children]))
        for state in self._root.below():
            self._connect(state)
        for whole in (each for each in self._root.below() if each.is_parallel and self._uses("fork", 0.9)):
            self._fork_and_join(whole)
        names.paths += [f"{part}.machine{part[-1]}.{each.path}" for each in self._root.below()]

    def _fork_and_join(self, whole):
        owner, random = whole.parent, self._random
        fork, join = self._names.fresh("F"), self._names.fresh("J")
        owner.lines[:0] = [f"fork {fork};", f"join {join};"]
        self._write(owner, random.choice(owner.children).name, self._events.accept(self._part)[0], f"then {fork}")
        for region in whole.children[:2]:
            owner.lines.append(f"first {fork} then {random.choice(region.children).path};")
            trigger = self._events.accept(self._part)[0] if random.random() < 0.4 else ""
            source = random.choice(region.children).path
            owner.lines.append(f"transition first {source} {trigger} then {join};")
        self._write(owner, join, f"then {random.choice(owner.children).path}")

    def _activity(self):
        def accept():
            return f"{self._events.accept(self._part)[0]};"

        return RandomActivity(self._random, self._features, self._names, self._data, self._statement, accept).body()

    def actions_of_the_part(self):
        if "performed" in self._features:
            yield f"perform action {self._names.fresh('a')} {{ {self._activity()} }}"
        if "owned" in self._features:
            yield f"action {self._names.fresh('a')} {{ assign x1 := {self._data.small()}; }}"

    def _uses(self, feature, probability):
        return feature in self._features and self._random.random() < probability

    def _grow(self, state, size):
        state.children = [_State(self._names.fresh("S", self._names.states), state) for _ in range(size)]

    def _nest(self, state):
        is_first = not any(each.is_parallel for each in self._root.below())
        state.is_parallel = self._uses("parallel", 1 if is_first else 0.2)
        self._grow(state, self._random.choice((2, 2, 2, 3)))
        for region in state.children if state.is_parallel else ():
            self._grow(region, self._random.choice((1, 2, 2, 2)))

    def _connect(self, state):
        """The first transition of each state closes a ring, so that most states are reached and can be left."""
        random, siblings = self._random, state.parent.children
        if state.parent.is_parallel:
            if self._uses("crossing", 0.2):
                self._transition(state, random.choice(self._root.below()))
            return
        if random.random() < 0.95:
            self._transition(state, siblings[(siblings.index(state) + 1) % len(siblings)], is_in_ring=True)
        for _ in range(random.choice((0, 1, 1, 2))):
            is_far = self._uses("crossing", 0.6) or self._uses("history", 0.3) or self._uses("nesting", 0.15)
            self._transition(state, random.choice(self._root.below() if is_far else siblings))

    def _transition(self, source, target, is_in_ring=False):
        trigger, tests, uses = self._trigger(source, is_in_ring)
        is_guarded = self._random.random() < (0.2 if is_in_ring and not tests else 0.55)
        has_guard = trigger is None or (is_guarded and (tests or self._data.can_be_tested))
        guard = f"if {self._data.condition(tests)}" if has_guard else ""
        if self._names.paths and self._uses("state_guard", 0.4):
            guard = f"if {self._random.choice(('', 'not '))}{self._random.choice(self._names.paths)}"
        effect = self._action(0.55, uses)
        if trigger and not is_in_ring and self._uses("internal", 0.6 if "when" in trigger else 0.4):
            ending = ""
        else:
            ending = f"then {self._target(source, target, is_in_ring)}"
        self._write(source.parent, source.name, trigger, guard, effect and f"do {effect}", ending)

    def _write(self, owner, source, *clauses):
        name = self._names.fresh("t", self._names.transitions)
        has_rank = clauses[-1] and self._uses("priority", 0.6)
        rank = f" {{ @Priority {{ value = {self._random.randint(1, 2)}; }} }}" if has_rank else ";"
        owner.lines.append(f"transition {name} first {source} {' '.join(filter(None, clauses))}{rank}")

    def _trigger(self, source, is_in_ring):
        """No trigger is "" if the transition waits for completion, and None if it needs a guard."""
        random, rarity = self._random, 0.6 if is_in_ring else 1
        if self._uses("completion", 0.5 if source.children else 0.15):
            return "", (), ()
        if self._uses("guard_only", 0.25 * rarity):
            return None, (), ()
        if self._names.paths and self._uses("state_guard", 0.15):
            return f"accept when {random.choice(self._names.paths)}", (), ()
        if self._uses("when", 0.35 * rarity):
            return f"accept when {self._data.condition()}", (), ()
        if self._uses("timer", 0.35):
            return f"accept after {self._length(1, 2, 2, 3)} [s]", (), ()
        if self._uses("every", 0.25):
            return f"accept every {random.choice((1, 2))} [s]", (), ()
        if self._uses("unscheduled", 0.3):
            return "accept at noon1", (), ()
        return self._events.accept(self._part, is_the_first=self._uses("race", 0.6))

    def _length(self, *constants):
        if self._uses("varying_timer", 0.7):
            return self._random.choice(
                ("x1", "(x1 + 1)", "(3 - x1)", "(2 * x1)", "max(x1, 1)", "(if x1 > 0 ? 1 else 3)")
            )
        if self._uses("tolerance", 0.7):
            return self._random.choice(("slack1", "slack1", "(slack1 + 1)"))
        return self._random.choice(constants)

    def _target(self, source, target, is_in_ring):
        if not source.parent.is_parallel:
            is_nested = source.parent.parent is not None
            if self._uses("done", (0.15 if is_in_ring else 0.5) if is_nested else 0.04):
                return "done"
            if not is_in_ring and self._uses("terminate", 0.3):
                return "terminate"
            if target.parent is source.parent and self._uses("choice", 0.3):
                return self._choice(source.parent, target)
        if target.children and self._uses("history", 0.75):
            return target.path + self._random.choice(("[H]", "[H*]"))
        return target.path

    def _choice(self, owner, target):
        name, random = self._names.fresh("C"), self._random
        owner.lines.insert(0, f"state {name} :> Choice;")
        guards = [self._data.condition() for _ in range(random.choice((1, 1, 2)))]
        if not self._uses("no_branch", 0.7):
            guards.append(random.choice(("else", "else", f"not ({guards[0]})")))
        for guard in guards:
            effect = self._action(0.3)
            self._write(owner, name, f"if {guard}", effect and f"do {effect}", f"then {target.path}")
            target = random.choice(owner.below())  # a branch may not leave its region
        return name

    def _statement(self, uses=()):
        if uses and self._random.random() < 0.6:
            return self._random.choice(uses)
        if self._uses("opaque", 0.2):
            return f"action {self._names.fresh('a')} {{ out result1 : Boolean = b1; }}"
        statement = self._events.send(self._part) if self._uses("send", 0.45) else self._data.update()
        if statement and self._uses("if", 0.3):
            return f"if {self._data.condition()} {{ {statement} }}"
        return statement

    def _action(self, probability, uses=()):
        if self._random.random() >= probability and not self._uses("race", 0.4):
            return ""
        lengths = (1, 2, 2, 3) if "unordered" in self._features else (1, 1, 2)
        statements = list(filter(None, (self._statement(uses) for _ in range(self._random.choice(lengths)))))
        succession = " " if self._uses("unordered", 0.7) else " then "
        return f"action {{ {succession.join(statements)} }}" if statements else ""

    def lines(self, state=None):
        state, lines = state or self._root, []
        entry = self._action(0.35) if "entry_exit" in self._features else ""
        if state.children and not state.is_parallel:
            lines += [f"entry {entry}" if entry else "entry;", *self._initial(state)]
        elif entry:
            lines.append(f"entry {entry}")
        if state.parent:
            lines += self._behaviour(state)
        for child in state.children:
            if not child.children and self._uses("final", 0.3):
                lines.append("//@fsm:final")
            head, body = f"state {child.name}{' parallel' * child.is_parallel}", self.lines(child)
            lines += [f"{head} {{", *indented(body), "}"] if body else [f"{head};"]
        return lines + state.lines

    def _initial(self, state):
        first, last = state.children[0].name, state.children[-1].name
        if not self._uses("guarded_initial", 0.7):
            return [f"then {first};"]
        guard = self._data.condition()
        other = self._data.condition() if self._uses("no_branch", 0.4) else f"not ({guard})"
        return [f"if {guard} then {first};", f"if {other} then {last};"]

    def _behaviour(self, state):
        if self._uses("activity", 0.5 if state.children else 0.25):
            yield f"do action {{ {self._activity()} }}"
        elif self._uses("opaque", 0.2):
            yield f"do action {self._names.fresh('a')} {{ out result1 : Boolean = b1; }}"
        elif self._uses("unscheduled", 0.2):
            yield f"do action {self._names.fresh('a')};"
        elif self._uses("do", 0.35):
            yield f"do action {{ {self._data.update()} }}"
        if self._uses("entry_exit", 0.3) and (action := self._action(1)):
            yield f"exit {action}"
        if self._uses("constraint", 0.2):
            yield f"assert constraint {{ {self._data.condition()} }}"
        if self._uses("defer", 0.35):
            yield f"defer {self._events.any_event()};"
