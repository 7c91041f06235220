"""The kinds of declaration, and the words that modify one."""

from enum import StrEnum, auto
from functools import cache


class Kind(StrEnum):
    PACKAGE = auto()
    DEFINITION = auto()  # written with a tag and no keyword
    REFERENCE = auto()  # a usage with no keyword
    ATTRIBUTE = auto()
    ENUM = auto()
    OCCURRENCE = auto()
    ITEM = auto()
    PART = auto()
    PORT = auto()
    CONNECTION = auto()
    INTERFACE = auto()
    BINDING = auto()
    FLOW = auto()
    MESSAGE = auto()
    ALLOCATION = auto()
    STATE = auto()
    TRANSITION = auto()
    SUCCESSION = auto()
    DEFER = auto()
    ACTION = auto()
    ACCEPT = auto()
    SEND = auto()
    ASSIGN = auto()
    TERMINATE = auto()
    IF = auto()
    WHILE = auto()
    FOR = auto()
    DECIDE = auto()
    MERGE = auto()
    FORK = auto()
    JOIN = auto()
    CALC = auto()
    CONSTRAINT = auto()
    PROPERTY = auto()
    REQUIREMENT = auto()
    CONCERN = auto()
    SATISFY = auto()
    CASE = auto()
    ANALYSIS = auto()
    VERIFICATION = auto()
    USE_CASE = "use case"
    VIEW = auto()
    VIEWPOINT = auto()
    RENDERING = auto()
    METADATA = auto()
    # These are not members.
    IMPORT = auto()
    EXPOSE = auto()
    ALIAS = auto()
    FILTER = auto()
    DEPENDENCY = auto()
    DOC = auto()
    COMMENT = auto()
    REP = auto()

    __hash__ = str.__hash__  # Enum's own is written in Python


class Modifier(StrEnum):
    PUBLIC = auto()
    PROTECTED = auto()
    PRIVATE = auto()
    IN = auto()
    OUT = auto()
    INOUT = auto()
    CONJUGATED = auto()
    ABSTRACT = auto()
    VARIATION = auto()
    VARIANT = auto()
    DERIVED = auto()
    CONSTANT = auto()
    REF = auto()
    END = auto()
    ORDERED = auto()
    NONUNIQUE = auto()
    INDIVIDUAL = auto()
    SNAPSHOT = auto()
    TIMESLICE = auto()
    EVENT = auto()
    STANDARD = auto()
    LIBRARY = auto()
    RETURN = auto()
    SUBJECT = auto()
    ACTOR = auto()
    STAKEHOLDER = auto()
    OBJECTIVE = auto()
    PERFORM = auto()
    EXHIBIT = auto()
    INCLUDE = auto()
    ASSERT = auto()
    ASSUME = auto()
    REQUIRE = auto()
    VERIFY = auto()
    FRAME = auto()
    RENDER = auto()
    NOT = auto()
    PARALLEL = auto()
    THEN = auto()
    SUCCESSION = auto()  # of a flow
    ENTRY = auto()
    DO = auto()
    EXIT = auto()
    FINAL = auto()
    HISTORY = auto()
    DEEP = auto()
    SHALLOW = auto()
    SEQUENCE = auto()  # the steps in its body run as written
    # Of the members that are written in their owner's heading.
    EFFECT = auto()
    BRANCH = auto()
    PAYLOAD = auto()
    COUNTER = auto()

    __hash__ = str.__hash__


class Binding(StrEnum):
    """How a value is given."""

    FIXED = "="
    INITIAL = ":="
    DEFAULT = "default"


KINDS = {each.value: each for each in Kind}
DATA = frozenset({Kind.ATTRIBUTE, Kind.REFERENCE, Kind.ENUM, Kind.ITEM, Kind.PORT})
CONNECTORS = frozenset({Kind.CONNECTION, Kind.INTERFACE, Kind.BINDING, Kind.FLOW, Kind.MESSAGE})
STEPS = frozenset({Kind.ACTION, Kind.ACCEPT, Kind.SEND, Kind.ASSIGN, Kind.TERMINATE, Kind.IF, Kind.WHILE, Kind.FOR})
CONTROL_NODES = frozenset({Kind.DECIDE, Kind.MERGE, Kind.FORK, Kind.JOIN})
EDGES = frozenset({Kind.TRANSITION, Kind.SUCCESSION})
REQUIREMENTS = frozenset({Kind.REQUIREMENT, Kind.CONCERN, Kind.SATISFY})
CONDITIONS = REQUIREMENTS | {Kind.CONSTRAINT}
CASES = frozenset({Kind.CASE, Kind.ANALYSIS, Kind.VERIFICATION, Kind.USE_CASE})
NOTES = frozenset({Kind.EXPOSE, Kind.FILTER, Kind.DEPENDENCY, Kind.DOC, Kind.COMMENT, Kind.REP})

DIRECTIONS = frozenset({Modifier.IN, Modifier.OUT, Modifier.INOUT})
STATE_ACTIONS = frozenset({Modifier.ENTRY, Modifier.DO, Modifier.EXIT})
PORTIONS = frozenset({Modifier.SNAPSHOT, Modifier.TIMESLICE})
INLINE = frozenset({Modifier.EFFECT, Modifier.BRANCH, Modifier.PAYLOAD, Modifier.COUNTER})

_SYNONYMS = frozenset({"var", "choice", "signal", "struct", "datatype"})  # of a kind, which is all that they say


@cache
def modifiers_of(words: frozenset[str]) -> frozenset[Modifier]:
    return frozenset(map(Modifier, words - _SYNONYMS))
