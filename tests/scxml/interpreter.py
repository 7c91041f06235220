"""The W3C's algorithm (SCXML 1.0, Appendix D), on sets of elements. It shares no code with statecert.

Its expressions are those that Python reads as ECMAScript does: on whole numbers that are not negative.
"""

import copy
from xml.etree import ElementTree

STATES = ("state", "parallel", "final")


class Interpreter:
    def __init__(self, text):
        self.root = ElementTree.fromstring(text)
        self.parent = {child: each for each in self.root.iter() for child in each}
        self.position = {each: number for number, each in enumerate(self.root.iter())}
        self.by_id = {each.get("id"): each for each in self.root.iter() if each.tag in (*STATES, "history")}
        self.data = {each.get("id"): int(each.get("expr")) for each in self.root.iter("data")}
        self.active, self.history, self.internal, self.external = set(), {}, [], []
        self.delayed = []  # the milliseconds left, the event and its id
        self.is_running = True
        self.enter([(self.root, self.initial_targets(self.root))])

    def copy(self):
        other = copy.copy(self)
        for name in ("data", "active", "history", "internal", "external", "delayed"):
            setattr(other, name, getattr(self, name).copy())
        return other

    def key(self):
        history = frozenset((each, frozenset(states)) for each, states in self.history.items())
        return frozenset(self.active), history, tuple(self.data.items()), tuple(self.internal), tuple(self.external)

    def children(self, state):
        return [each for each in state if each.tag in STATES]

    def ancestors(self, state, below=None):
        found = []
        while state in self.parent and self.parent[state] is not below:
            found.append(state := self.parent[state])
        return found

    def is_compound(self, state):
        return state.tag in ("state", "scxml") and bool(self.children(state))

    def in_order(self, states):
        return sorted(states, key=self.position.get)

    def targets(self, transition):
        return [self.by_id[each] for each in transition.get("target", "").split()]

    def initial_targets(self, state):
        if state.get("initial"):
            return [self.by_id[each] for each in state.get("initial").split()]
        written = state.find("initial/transition")
        return self.children(state)[:1] if written is None else self.targets(written)

    def value(self, text):
        text = text.replace("&&", " and ").replace("||", " or ").replace("!In", " not In")
        return eval(text.strip(), {"In": lambda name: self.by_id[name] in self.active}, dict(self.data))

    def effective(self, targets):
        found = []
        for each in targets:
            if each.tag != "history":
                found.append(each)
            else:
                found += self.history.get(each) or self.effective(self.targets(each[0]))
        return found

    def domain(self, transition):
        source, targets = self.parent[transition], self.effective(self.targets(transition))
        inner = [source] if transition.get("type") == "internal" else []
        around = (each for each in (*inner, *self.ancestors(source)) if self.is_compound(each))
        return next(each for each in around if all(each in self.ancestors(target) for target in targets))

    def exit_set(self, transition):
        domain = self.domain(transition) if transition.get("target") else None
        return {each for each in self.active if domain in self.ancestors(each)}

    def is_enabled(self, transition, event):
        wanted = [each.removesuffix(".*").split(".") for each in transition.get("event", "").split()]
        tokens = event.split(".") if event else None
        fits = any(each in (["*"], tokens[: len(each)]) for each in wanted) if tokens else not wanted
        return fits and self.value(transition.get("cond", "1"))

    def select(self, event):
        enabled = []
        for state in self.in_order(each for each in self.active if not self.children(each)):
            offered = (each for above in (state, *self.ancestors(state)) for each in above.findall("transition"))
            first = next((each for each in offered if self.is_enabled(each, event)), None)
            enabled += [first] if first is not None and first not in enabled else []
        kept = []
        for one in enabled:
            rivals = [other for other in kept if self.exit_set(one) & self.exit_set(other)]
            if all(self.parent[other] in self.ancestors(self.parent[one]) for other in rivals):
                kept = [*(other for other in kept if other not in rivals), one]
        return kept

    @property
    def is_busy(self):
        return bool(self.internal or (self.is_running and self.select(None)))

    def step(self, event=None):
        """One microstep: for the event, or else the next that is due. Returns the event, and the transitions."""
        chosen = self.select(event) if self.is_running else []
        if event is None and not chosen:
            return self.step(self.internal.pop(0))
        leaving = self.in_order({state for each in chosen for state in self.exit_set(each)})[::-1]
        for history in (each for state in leaving for each in state.findall("history")):
            owner = self.parent[history]
            deep = [each for each in self.active if not self.children(each) and owner in self.ancestors(each)]
            shallow = [each for each in self.children(owner) if each in self.active]
            self.history[history] = deep if history.get("type") == "deep" else shallow
        for state in leaving:
            self.run(state.findall("onexit/*"))
            self.active.remove(state)
        for transition in chosen:
            self.run(transition)
        self.enter([(self.domain(each), self.targets(each)) for each in chosen if each.get("target")])
        return event, chosen

    def enter(self, moves):
        entering, by_default, history_content = set(), set(), {}

        def complete(parallel):
            for child in self.children(parallel):
                if not any(child in self.ancestors(each) for each in entering):
                    descend(child)

        def reach(targets, domain, ends=None):
            for each in targets:
                descend(each)
            for above in (above for each in ends or targets for above in self.ancestors(each, domain)):
                entering.add(above)
                if above.tag == "parallel":
                    complete(above)

        def descend(state):
            if state.tag == "history":
                if state not in self.history:
                    history_content[self.parent[state]] = state[0]
                reach(self.history.get(state) or self.targets(state[0]), self.parent[state])
                return
            entering.add(state)
            if self.is_compound(state):
                by_default.add(state)
                reach(self.initial_targets(state), state)
            elif state.tag == "parallel":
                complete(state)

        for domain, targets in moves:
            reach(targets, domain, self.effective(targets))
        for state in self.in_order(entering):
            self.active.add(state)
            self.run(state.findall("onentry/*"))
            self.run(state.findall("initial/transition/*") if state in by_default else ())
            self.run(history_content.get(state, ()))
            if state.tag == "final":
                self.finish(state, self.parent[state])

    def finish(self, final, parent):
        if parent is self.root:
            self.run(final.findall("onexit/*"))
            self.is_running, self.external, self.delayed = False, [], []
            return
        self.internal.append(f"done.state.{parent.get('id')}")
        if (around := self.parent[parent]).tag == "parallel" and self.is_done(around):
            self.internal.append(f"done.state.{around.get('id')}")

    def is_done(self, state):
        if state.tag == "parallel":
            return all(map(self.is_done, self.children(state)))
        return any(each.tag == "final" and each in self.active for each in self.children(state))

    def run(self, content):
        for each in content:
            if each.tag == "assign":
                self.data[each.get("location")] = self.value(each.get("expr"))
            elif each.tag == "raise":
                self.internal.append(each.get("event"))
            elif each.tag == "send" and each.get("delay"):
                self.delayed.append((int(each.get("delay").removesuffix("ms")), each.get("event"), each.get("id")))
            elif each.tag == "send":
                self.external.append(each.get("event"))
            elif each.tag == "cancel":
                self.delayed = [sent for sent in self.delayed if sent[2] != each.get("sendid")]
            elif each.tag == "if":
                branches = [[each]]
                for part in each:
                    branches += [[]] if part.tag in ("elseif", "else") else []
                    branches[-1].append(part)
                self.run(next((rest for head, *rest in branches if self.value(head.get("cond", "1"))), ()))
