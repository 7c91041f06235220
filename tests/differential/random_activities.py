"""The body of a random activity, on one line."""


class RandomActivity:
    def __init__(self, random, features, names, data, statement, accept):
        """`statement` and `accept` each give a new one."""
        self._random, self._features, self._names, self._data = random, features, names, data
        self._statement, self._accept = statement, accept

    def _step(self):
        random = self._random
        if random.random() < 0.6:
            return self._statement() or self._accept()
        waits = [self._accept, self._accept, lambda: f"accept when {self._data.condition()};"]
        waits += [lambda: f"accept after {random.choice((1, 2))} [s];"] * 2 * ("timer" in self._features)
        waits += [lambda: f"action {self._names.fresh('a')};"] * ("unscheduled" in self._features)
        return random.choice(waits)()

    def _sequence(self):
        return " then ".join(self._step() for _ in range(self._random.choice((1, 2, 2))))

    def _branches(self, opening, closing):
        one, other, end = (self._names.fresh(each) for each in "aan")
        branches = (f"action {each} {{ {self._step()} }} then {end};" for each in (one, other))
        return f"first start; then {opening(one, other)} {' '.join(branches)} {closing} {end}; then {self._step()}"

    def _fork(self):
        return self._branches(lambda one, other: f"fork; then {one}; then {other};", "join")

    def _decision(self):
        ending = "join" if self._random.random() < 0.15 else "merge"
        return self._branches(lambda a, b: f"decide; if {self._data.condition()} then {a}; else {b};", ending)

    def body(self):
        return self._random.choice(
            (
                self._sequence,
                self._sequence,
                self._fork,
                self._decision,
                lambda: f"{self._step()} {self._step()}",
                lambda: f"loop {{ {self._accept()} then {self._step()} }}",
            )
        )()
