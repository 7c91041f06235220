"""The attributes of a random system, and conditions and statements over them."""

_RELATIONS = ("<", "<=", ">", ">=", "==", "!=")


def ranged(name, sort, low, high):
    return f"attribute {name} : {sort} {{ assert constraint {{ {name} >= {low} and {name} <= {high} }} }}"


class Data:
    """Every assignment keeps its variable among a few values, except that of the counter."""

    def __init__(self, random, features):
        self._random, self._features = random, features
        self.definitions, self.declarations = [], []
        self._tests, self._updates = [], []
        self._low, self._high = (-2, 1) if "negative" in features else (0, random.choice((2, 3)))
        self._integers = []
        for feature, declare in (
            ("integer", self._integer),
            ("boolean", self._boolean),
            ("enumeration", self._enumeration),
            ("input", self._input),
            ("real_variable", self._real_variable),
            ("real_input", self._real_input),
            ("wide_input", self._wide_input),
            ("real_payload", self._real_payload),
            ("counter", self._counter),
            ("tolerance", self._tolerance),
            ("collection", self._collection),
        ):
            if feature in features:
                declare()

    def _pick(self, *options):
        return self._random.choice(options)

    def _chance(self, probability):
        return self._random.random() < probability

    def _compared(self, left, *rights):
        return f"{left} {self._pick(*_RELATIONS)} {self._pick(*rights)}"

    def small(self):
        return self._random.randint(self._low, self._high)

    def _integer(self):
        self._integers = ["x1", "x2"] if self._chance(0.2) else ["x1"]
        for name in self._integers:
            free = "valueless" in self._features and name == "x1"
            fixed = f"attribute {name} : Integer := {self.small()};"
            self.declarations.append(ranged(name, "Integer", self._low, self._high) if free else fixed)
        self._tests += [self._integer_test] * 2
        self._updates += [self._integer_update] * 2

    def _integer_test(self):
        x, y = self._pick(*self._integers), self._pick(*self._integers)
        terms = [x, x, x, f"{x} + {y}", f"{x} * {y}", f"2 - {x}"]
        if "remainder" in self._features:
            terms += [f"{x} % 2", f"({x} - 1) % 3", f"{x} % (0 - 2)", f"5 % ({x} + 3)"]
        if "division" in self._features:
            terms += [f"{x} / 2", f"3 / ({x} + 3)", f"{x} / ({y} - 4)"]
            if self._chance(0.2):
                return f"({x} != 0 and {self._compared(f'2 / {x}', 1, -1, 0.5)})"
        if "zero_divisor" in self._features:
            terms += [f"2 / {x}", f"3 % ({x} - 1)"]
        return self._compared(self._pick(*terms), self.small(), self.small(), *set(self._integers) - {x})

    def _integer_update(self):
        x, y, low, high = self._pick(*self._integers), self._pick(*self._integers), self._low, self._high
        values = [self.small(), f"{low + high} - {y}", f"min({y} + 1, {high})", f"max({x} - 1, {low})"]
        if low == 0:
            values += [f"({x} + 1) % {high + 1}"] * 2 + [f"({x} * 2 + {y} + 1) % {high + 1}"]
        if "remainder" in self._features:
            values += [f"({x} - 1) % 3", f"({x} * 3 + 1) % 2", f"({y} + 3) % (0 - 2)"]
        if "zero_divisor" in self._features:
            values.append(f"1 % {y}")
        if "if" in self._features and self._chance(0.4):
            return f"if {x} < {high} {{ assign {x} := {x} + 1; }} else {{ assign {x} := {self.small()}; }}"
        if "loop" in self._features and self._chance(0.5):
            return self._pick(
                f"while {x} < {self.small()} {{ assign {x} := {x} + 1; }}",
                f"for k1 in 1..2 {{ assign {x} := ({x} + k1) % 2; }}",
            )
        return f"assign {x} := {self._pick(*values)};"

    def _boolean(self):
        first = "" if "valueless" in self._features else f" := {self._pick('true', 'false')}"
        self.declarations.append(f"attribute b1 : Boolean{first};")
        self._tests.append(lambda: self._pick("b1", "not b1"))
        self._updates.append(lambda: f"assign b1 := {self._pick('not b1', 'true', 'false', self.condition())};")

    def _enumeration(self):
        def literal():
            return f"Mode1::{self._pick('lit1', 'lit2', 'lit3')}"

        self.definitions.append("enum def Mode1 { enum lit1; enum lit2; enum lit3; }")
        first = "" if "valueless" in self._features else f" := {literal()}"
        self.declarations.append(f"attribute e1 : Mode1{first};")
        others = ["e2"] if self._chance(0.2) else []
        self.declarations += [f"in attribute {name} : Mode1;" for name in others]
        self._tests.append(lambda: f"e1 {self._pick('==', '!=')} {self._pick(literal(), *others)}")
        self._updates.append(lambda: f"assign e1 := {self._pick(literal(), *others)};")

    def _input(self):
        if self._chance(0.7):
            self.declarations.append(self._pick("in attribute i1 : Boolean;", "attribute i1 : Boolean;"))
            self._tests += [lambda: self._pick("i1", "not i1")] * 2
            if "assigned_input" in self._features:
                self.declarations[-1] = f"in attribute i1 : Boolean{self._pick('', ' := true', ' := false')};"
                self._updates += [lambda: f"assign i1 := {self.condition()};", lambda: "if i1 { assign x1 := 1; }"]
            return
        low = self._low
        self.declarations.append("in " + ranged("i1", "Integer", low, low + 2))
        self._tests += [lambda: self._compared("i1", low, low + 1, *self._integers)] * 2
        if self._integers:
            self._updates.append(lambda: "assign x1 := i1;")
        if "assigned_input" in self._features:
            self._updates.append(lambda: f"assign i1 := {self._pick('x1', self._high)};")

    def _real_variable(self):
        step = self._pick(0.1, 0.25, 0.5, 1.5)
        marks = [round(step * times, 3) for times in (0, 1, 1.5, 2)]
        self.declarations.append(f"attribute r1 : Real := {self._pick(*marks[:2])};")
        self._tests.append(lambda: self._compared(self._pick("r1", "r1", "r1 * 2", "r1 / 3"), *marks, *self._integers))
        updates = [
            f"if r1 < {marks[3]} {{ assign r1 := r1 + {step}; }}",
            f"assign r1 := max(r1 - {step}, 0.0);",
            f"assign r1 := {marks[2]};",
            *(f"assign r1 := {x} / 2;" for x in self._integers[:1]),
        ]
        self._updates += [lambda: self._pick(*updates)] * 2

    def _open_number(self, name, sort, marks, declaration):
        """It is only compared with constants, or copied to a variable that is."""
        self.declarations.append(declaration)
        terms = [name, name, f"{name} + 1", f"2 * {name}", f"1 - {name}"]
        names = [name, self._pick(*terms)]
        if self._chance(0.35):
            copy = f"{name[0]}2"
            self.declarations.append(f"attribute {copy} : {sort} := {marks[0]};")
            self._updates.append(lambda: f"assign {copy} := {self._pick(name, name, marks[-1])};")
            names.append(copy)
        tests = [self._compared(each, *marks) for each in names]
        if self._integers and self._chance(0.2):
            tests[0] = self._compared(name, "x1")
        self._tests += [lambda: self._pick(*tests)] * 2

    def _real_input(self):
        bounded = "in " + ranged("u1", "Real", self._pick(-1.0, 0.5), self._pick(1.0, 2.5))
        self._open_number("u1", "Real", (0.5, 1.0), self._pick(bounded, bounded, "in attribute u1 : Real;"))

    def _wide_input(self):
        bounded = "in " + ranged("w1", "Integer", self._pick(0, -70), self._pick(70, 100))
        self._open_number("w1", "Integer", (3, 70), self._pick(bounded, bounded, "in attribute w1 : Integer;"))

    def _real_payload(self):
        self.declarations.append("attribute held1 : Real := 0.5;")
        test = self._compared("held1", 0.5, 1.0)
        self._tests.append(lambda: test)

    def _collection(self):
        self.declarations.append("attribute c1 : Integer[2] ordered nonunique := (0, 1);")
        tests = ("c1#(1) == x1", "NumericalFunctions::sum(c1) > 1", "c1->ControlFunctions::forAll { in v1; v1 < 1 }")
        updates = ["assign c1 := (x1, c1#(1));", "assign c1#(2) := x1;", "assign x1 := c1#(2);"]
        updates += [f"if {each} {{ assign x1 := {self.small()}; }}" for each in tests]
        self._updates += [lambda: self._pick(*updates)] * 2

    def _counter(self):
        self.declarations.append("attribute n1 : Integer := 0;")
        self._updates.append(lambda: f"assign n1 := n1 + {self._pick(1, 2)};")

    def _tolerance(self):
        self.declarations.append("in " + ranged("slack1", "Real", *self._pick((1.0, 2.0), (0.0, 1.0), (1.0, 3.0))))

    @property
    def can_be_tested(self):
        return bool(self._tests)

    def condition(self, payload_tests=()):
        if not self._tests and not payload_tests:
            return "true"

        def test():
            use_payload = payload_tests and (not self._tests or self._chance(0.6))
            return self._pick(*payload_tests) if use_payload else self._pick(*self._tests)()

        return f"({test()}) {self._pick('and', 'or')} ({test()})" if self._chance(0.2) else test()

    def update(self):
        """A statement, or none if there is nothing to assign."""
        return self._pick(*self._updates)() if self._updates else None
