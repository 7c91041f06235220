"""Units and dimensions. A quantity is held as an exact number of coherent SI units."""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache, lru_cache
from typing import NamedTuple

from statecert.frontend.library import definitions
from statecert.frontend.library.entries import Entry, entry

Dimension = tuple[tuple[str, int], ...]  # base units with their powers, sorted
NONE: Dimension = ()
TIME: Dimension = (("s", 1),)
PERCENT: Dimension = (("%", 1),)  # held as a fraction of one, and kept from bare numbers, as 20 may mean 20 % or 2000 %
_KELVIN: Dimension = (("K", 1),)
_SUPERSCRIPTS = "⁻¹²³⁴⁵⁶⁷⁸⁹"
_DERIVED = ("Hz", "N", "Pa", "J", "W", "C", "V", "Ω", "F")


def product(left: Dimension, right: Dimension, power: int = 1) -> Dimension:
    powers = dict(left)
    for base, exponent in right:
        powers[base] = powers.get(base, 0) + exponent * power
    return tuple(sorted(item for item in powers.items() if item[1]))


def dimension_text(dimension: Dimension) -> str:
    """The name of the coherent unit."""
    if named := next((name for name in _DERIVED if _known(name).dimension == dimension), None):
        return named
    above, below = (
        [base if abs(power) == 1 else f"{base}^{abs(power)}" for base, power in dimension if power * sign > 0]
        for sign in (1, -1)
    )
    return "/".join(("*".join(above) or "1", *below)) if dimension else "a plain number"


class Unit(NamedTuple):
    factor: Fraction
    dimension: Dimension
    offset: Fraction = Fraction(0)  # of a temperature scale

    def times(self, other: "Unit", power: int = 1) -> "Unit":
        return Unit(self.factor * other.factor**power, product(self.dimension, other.dimension, power))


PLAIN = Unit(Fraction(1), NONE)


def base_unit(name: str) -> Unit:
    return Unit(Fraction(1), ((name, 1),))


@cache
def unit_of(element: Entry) -> Unit | None:
    """None if the element is no unit or scale."""
    symbol = element.short_name or element.name
    match element.row.measure:
        case ["base" | "unit", *_] if symbol in definitions.OWN_DIMENSIONS:
            return base_unit(symbol)
        case ["base" | "unit", *_] if ours := (definitions.CORRECTED | definitions.EXACT).get(element.name):
            return _defined(ours)
        case ["base"]:
            return PLAIN if symbol == "one" else base_unit(symbol)
        case ["unit", factor, *powers]:
            unit = Unit(Fraction(factor), NONE)
            for path, power in _powers(powers):
                unit = unit.times(_known(entry(path).name), power)
            return unit
        case ["scale", step, origin]:
            return Unit(Fraction(entry(step).row.measure[1]), _KELVIN, Fraction(origin))
        case ["scale", _]:
            return base_unit(symbol)  # nothing says how far its zero is from the start of a run
    return None


def prefix_of(element: Entry) -> Fraction | None:
    """The factor of a prefix such as `SI::kilo`."""
    measure = element.row.measure
    return Fraction(measure[1]) if measure[:1] == ["prefix"] else None


@cache
def dimension_of(element: Entry) -> Dimension | None:
    """Of a type such as `LengthValue`, or a feature such as `ISQ::mass`.

    None if it is no scalar quantity, or if it is open: the library gives it units that we keep apart.
    """
    reference = element.is_a("Quantities::ScalarQuantityValue") and element.member("mRef")
    if not reference or any(element.is_a(f"Time::{each}") for each in ("DateTime", "Date", "TimeOfDay")):
        return None
    if reference.is_a("Time::TimeScale"):
        return TIME
    for units in map(entry, reference.row.generals):
        if units.row.measure[:1] == ["dimension"]:
            dimension = product(NONE, tuple(_powers(units.row.measure[1:])))
            return None if _is_open(units.name, dict(dimension)) else dimension
    return None


def _is_open(units: str, powers: dict[str, int]) -> bool:
    """A temperature may be in °C or °F. One per second or metre may be of radians, degrees, bits or decibels."""
    is_one_per = all(power < 0 for power in powers.values()) and units != "FrequencyUnit"
    return "K" in powers or is_one_per or units.endswith(("RotatoryPowerUnit", "GyromagneticRatioUnit"))


def _powers(fields: list[str]) -> Iterator[tuple[str, int]]:
    return ((name, int(power)) for name, _, power in (field.rpartition(" ") for field in fields))


@lru_cache(maxsize=256)
def unit_named(name: str) -> Unit | None:
    """For a name that the model does not resolve: the library's unit, or else a conventional spelling of one."""
    is_plural = len(name) > 3 and name.endswith("s") and name.isalpha() and name[1:].islower()  # not 'rad/ms' or mPas
    return _simple(name) or (_simple(name[:-1]) if is_plural else None) or _spelt_out(name)


def _listed(name: str) -> Unit | None:
    for package in ("SI", "USCustomaryUnits", "MeasurementReferences", "Time"):
        if (found := entry(package).member(name)) and (unit := unit_of(found)):
            return unit
    if name == "%":
        return Unit(Fraction(1, 100), PERCENT)
    return _defined(definitions.CONVENTIONAL[name]) if name in definitions.CONVENTIONAL else None


def _known(name: str) -> Unit:
    unit = _listed(name)
    assert unit, name
    return unit


def _defined(definition: str) -> Unit:
    factor, *parts = definition.split(" * ")
    unit = Unit(Fraction(factor), NONE)
    for part in parts:
        name, _, power = part.partition("^")
        unit = unit.times(_known(name), int(power or 1))
    return unit


def _simple(name: str) -> Unit | None:
    """A listed unit, with or without a prefix: a symbol takes a prefix's letter, and a word takes its word."""
    if (unit := _listed(name)) or name in definitions.NOT_PREFIXED:
        return unit
    for length in range(1, min(len(name), len("micro") + 1)):
        start, rest = name[:length], name[length:]
        prefix = _prefixes_by_letter().get(start) if rest in definitions.PREFIXABLE_SYMBOLS else None
        if not prefix and rest in definitions.PREFIXABLE_WORDS:
            prefix = entry("SIPrefixes").member(start)
        if prefix and (factor := prefix_of(prefix)):
            is_part_of_a_bit = factor < 1 and _known(rest).dimension == (("bit", 1),)  # `mB` is a millibel or millibar
            return None if is_part_of_a_bit else _known(rest).times(Unit(factor, NONE))
    return None


@cache
def _prefixes_by_letter() -> dict[str, Entry]:
    prefixes = (entry(f"SIPrefixes::{name}") for name in definitions.SYMBOL_PREFIXES)
    return {each.row.measure[2]: each for each in prefixes} | dict.fromkeys("uµ", entry("SIPrefixes::micro"))


def _spelt_out(name: str) -> Unit | None:
    """As SI names its derived units: 'km/h', 'kW⋅h', 'm⋅s⁻²', 'kJ/(kg⋅K)'."""
    above, _, below = name.replace("·", "⋅").partition("/")
    found = PLAIN
    for sign, side in ((1, above), (-1, below[1:-1] if below.startswith("(") and below.endswith(")") else below)):
        for factor in side.split("⋅") if side else ():
            symbol = factor.rstrip(_SUPERSCRIPTS)
            power = factor[len(symbol) :].translate(str.maketrans(_SUPERSCRIPTS, "-123456789")) or "1"
            unit = None if "/" in symbol else _simple(symbol)  # 'm/m/s' does not say which division comes first
            if unit is None or len(power.removeprefix("-")) != 1 or power.endswith("-"):
                return None
            found = found.times(unit, sign * int(power))
    return found if name else None
