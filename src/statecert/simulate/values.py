"""Values as scripts and logs write them, and values for what those leave out."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import islice, pairwise, product
from math import ceil, floor

from statecert.base.diagnostics import Code, did_you_mean, error
from statecert.model.expr import BOOL, INT, Expr, Number, Op, Sort, Value, variables_of, walk
from statecert.model.text import value_text
from statecert.simulate.evaluate import evaluate

_LONGEST_NUMBER, _LONGEST_EXPONENT = 4000, 4  # characters
_MOST_TRIES = 10_000
_TRUTHS = {"true": True, "false": False, "1": True, "0": False}


def is_string(sort: Sort) -> bool:
    return sort.name == "String"


def number_in(text: str) -> Number | None:
    if len(text) > _LONGEST_NUMBER or len(text.lower().partition("e")[2]) > _LONGEST_EXPONENT:
        return None
    try:
        return whole_if_possible(Fraction(text))
    except (ValueError, ZeroDivisionError):
        return None


def whole_if_possible(number: Number) -> Number:
    return number.numerator if number.denominator == 1 else number


def value_in(text: str, sort: Sort) -> Value:
    found: Value | None
    if sort is BOOL:
        found = _TRUTHS.get(text.lower())
    elif sort.is_numeric:
        found = number_in(text)
        found = None if sort is INT and not isinstance(found, int) else found
    elif is_string(sort):
        found = _string(text, sort)
    else:
        found = _literal(text, sort)
    if found is None:
        hint = did_you_mean(text, sort.literals)
        raise error(Code.E_TYPE, f"{text or 'nothing'} is not a value of the type {sort.name}", help=hint)
    return found


def _string(text: str, sort: Sort) -> int:
    """A string that the model never spells out is a number beyond the literals, from which it can be read again."""
    if f'"{text}"' in sort.literals:
        return sort.literals.index(f'"{text}"')
    if text.startswith("(") and text in sort.literals:  # how a trace shows such a string
        return sort.literals.index(text)
    return len(sort.literals) + int.from_bytes(b"\1" + text.encode(errors="surrogatepass"))


def _literal(text: str, sort: Sort) -> int | None:
    for spelling in (text, text.replace("::", ".").removeprefix(f"{sort.name}.")):
        alike = [each for each in sort.literals if each.casefold() == spelling.casefold()]
        if spelling in alike or len(alike) == 1:
            return sort.literals.index(spelling if spelling in alike else alike[0])
    return None


def text_of(value: Value, sort: Sort) -> str:
    """What `value_in` reads back."""
    if is_string(sort) and value >= len(sort.literals):
        code = int(value) - len(sort.literals)
        return code.to_bytes((code.bit_length() + 7) // 8)[1:].decode(errors="surrogatepass")
    text = value_text(value, sort)
    return text[1:-1] if is_string(sort) and text.startswith('"') else text


def constants_in(expressions: Iterable[Expr]) -> list[Number]:
    return sorted({part.value for part in walk(expressions) if part.op is Op.CONST and part.sort.is_numeric})


def values_around(cuts: Sequence[Number], sort: Sort) -> list[Value]:
    """Every value of a Boolean or an enumeration. Of a number, one at, between and beyond the sorted cuts."""
    if not sort.is_numeric:
        return [False, True] if sort is BOOL else list(range(len(sort.literals)))
    found: set[Number] = {0, *(near for cut in cuts for near in (ceil(cut) - 1, cut, floor(cut) + 1))}
    found.update(Fraction(low + high, 2) for low, high in pairwise(cuts) if floor(low) + 1 >= high)
    fitting = (whole_if_possible(each) for each in found if sort is not INT or each.denominator == 1)
    return [*sorted(fitting, key=lambda each: (abs(each), each < 0))]


def are_met(ranges: Iterable[Expr], values: Mapping[Expr, Value]) -> bool:
    try:
        return all(evaluate(each, values.__getitem__) for each in ranges)
    except ZeroDivisionError:
        return False


def some_values(terms: Iterable[Expr], ranges: Sequence[Expr], given: Mapping[Expr, Value]) -> dict[Expr, Value]:
    """Adds those not given: zero, false or the first literal, or else a value near the edge of the range.

    If none is found that meets the ranges, the result does not meet them.
    """
    values = dict(given)
    pending = {each: set(variables_of(each)) - set(given) for each in ranges}
    for term in terms:
        if term in values:
            continue
        group, joint = [term], list[Expr]()
        for member in group:  # those that a range ties together are chosen together
            for limit in [each for each, read in pending.items() if member in read]:
                group += [each for each in variables_of(limit) if each in pending[limit] and each not in group]
                joint.append(limit)
                del pending[limit]
        cuts = sorted({*constants_in(joint), *(given[each] for each in variables_of(*joint) if each in given)})
        options = [values_around(cuts, each.sort) for each in group]
        tries = (dict(zip(group, each, strict=True)) for each in islice(product(*options), _MOST_TRIES))
        fallback = {each: own[0] for each, own in zip(group, options, strict=True)}
        values |= next((each for each in tries if are_met(joint, {**given, **each})), fallback)
    return values
