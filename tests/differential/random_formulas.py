"""Random properties and assumptions, as directives."""

# Most formulas of a random shape are false, so half are of the shapes that people write.
_USUAL_LTL = (
    "G !({p} && {q})",
    "G ({p} -> X {q})",
    "G ({p} -> F {q})",
    "G ({p} -> F !{p})",
    "G ({p} -> ({p} W {q}))",
    "G F {p}",
    "F G {p}",
    "(G F {p}) -> (G F {q})",
    "G ({p} || {q} || X !{p})",
)
_USUAL_CTL = (
    "AG EF {p}",
    "AG ({p} -> AF {q})",
    "AG ({p} -> EX {q})",
    "AG ({p} -> EG {p})",
    "EF ({p} && {q})",
    "AG !({p} && {q})",
)
_CONNECTIVES = ("!{p}", "({p} && {q})", "({p} || {q})", "({p} -> {q})", "({p} <-> {q})")
_LTL = ("(G {p})", "(F {p})", "(X {p})", "({p} U {q})", "({p} W {q})", "({p} R {q})")
_CTL = (*(f"({runs}{along} {{p}})" for runs in "AE" for along in "GFX"), "A[{p} U {q}]", "E[{p} U {q}]")
_AROUND_A_DEADLINE = ("G ({p} -> {d})", "G ({p} -> !{d})", "G {d}", "F !{d}", "G ({d} -> {p})", "G F ({d} <-> {p})")
_PAST = ("(Y {p})", "(Z {p})", "(O {p})", "(H {p})", "({p} S {q})")
_WINDOWS = ("(F[{w}] {p})", "(G[{w}] {p})")
_WINDOWS_FROM_NOW = ("(O[{w}] {p})", "(H[{w}] {p})", "({p} U[{w}] {q})", "({p} S[{w}] {q})", *_WINDOWS)
_ASSUMPTIONS = ("G F {p}", "G !({p} && {q})", "G ({p} -> F {q})", "F G {p}", "G ({p} -> X !{p})")


class Formulas:
    def __init__(self, random, features, data, events, names):
        self._random, self._features, self._data, self._events, self._names = random, features, data, events, names

    def _atom(self):
        random, names = self._random, self._names
        kind = random.choice((names.states, names.states, names.transitions, self._events.names, None))
        if kind is None and self._data.can_be_tested:
            return f"({self._data.condition()})"
        return "!" * (random.random() < 0.3) + random.choice(kind or names.states)

    def _filled(self, shapes, **more):
        return self._random.choice(shapes).format(p=self._atom(), q=self._atom(), **more)

    def _nested(self, operators, depth, is_outermost=True):
        if depth == 0 or (not is_outermost and self._random.random() < 0.25):
            return self._atom()
        shape = self._random.choice(operators if is_outermost else operators + _CONNECTIVES)
        return shape.format(p=self._nested(operators, depth - 1, False), q=self._nested(operators, depth - 1, False))

    def _deadline(self, unit):
        goal = self._atom() if self._random.random() < 0.8 else self._nested(_LTL, 1)
        return self._filled(_AROUND_A_DEADLINE, d=f"(F[<={self._random.randint(0, 3)} {unit}] {goal})")

    def _window(self):
        random = self._random
        low, width, unit = random.randint(1, 2), random.randint(0, 2), random.choice(("s", "s", "events", "steps"))
        if random.random() < 0.6:
            return self._filled(_WINDOWS_FROM_NOW, w=f"{random.choice(('<=', '<=', '<'))}{low + width - 1} {unit}")
        return self._filled(_WINDOWS, w=random.choice((f">={low} {unit}", *[f"{low}, {low + width} {unit}"] * 2)))

    def _earlier(self):
        """A condition with `prev`."""
        one, other = (self._random.choice([*self._names.states, *self._events.names, "x1 == 1"]) for _ in range(2))
        return self._random.choice(
            (f"prev({one})", f"prev(prev({one}))", f"(prev({one}) != ({other}))", "(prev(x1) <= x1)")
        )

    def directives(self):
        random, features = self._random, self._features
        for logic, usual, operators in (("ltl", _USUAL_LTL, _LTL), ("ctl", _USUAL_CTL, _CTL)):
            yield f"{logic} {self._filled(usual)}"
            yield f"{logic} {self._nested(operators, random.choice((2, 2, 3)))}"
        yield f"ltl {self._filled(_USUAL_LTL[:1])}"
        for feature, unit in (("within_events", "events"), ("within_time", "s")):
            yield from (f"ltl {self._deadline(unit)}" for _ in range(2 * (feature in features)))
        for feature, make in (
            ("past", lambda: self._nested(_PAST, 2)),
            ("prev", self._earlier),
            ("windows", self._window),
        ):
            yield from (f"ltl {self._filled(_AROUND_A_DEADLINE, d=make())}" for _ in range(3 * (feature in features)))
        if "fairness" in features:
            yield f"fair {random.choice([*self._events.names * 2, self._atom()])}"
        if "assumption" in features:
            yield f"assume {self._filled(_ASSUMPTIONS)}"
        if "complete" in features:
            yield "complete"
        if "waypoint" in features:
            way, goal, start = (random.choice(self._names.states) for _ in range(3))
            yield f"waypoint {way} before {goal}" + random.choice(("", f" from {start}"))
