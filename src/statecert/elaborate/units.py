"""Units and dimensions. A quantity is held as an exact number of coherent SI units."""

from fractions import Fraction
from functools import cache, lru_cache
from typing import NamedTuple

Dimension = tuple[tuple[str, int], ...]  # base units with their powers, sorted
NONE: Dimension = ()
TIME: Dimension = (("s", 1),)
PERCENT: Dimension = (("%", 1),)  # held as a fraction of one, and kept from bare numbers, as 20 may mean 20 % or 2000 %
_SUPERSCRIPTS = "⁻¹²³⁴⁵⁶⁷⁸⁹"
_DERIVED = ("Hz", "N", "Pa", "J", "W", "C", "V", "Ω", "F")


def product(left: Dimension, right: Dimension, power: int = 1) -> Dimension:
    powers = dict(left)
    for base, exponent in right:
        powers[base] = powers.get(base, 0) + exponent * power
    return tuple(sorted(item for item in powers.items() if item[1]))


def dimension_text(dimension: Dimension) -> str:
    """The name of the coherent unit."""
    if named := next((name for name in _DERIVED if _listed(name).dimension == dimension), None):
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


# No exact number converts degrees to radians, and 20 ['°C'] is seldom meant as the difference that SysML makes it.
_BASES = ("m", "kg", "s", "A", "K", "mol", "cd", "rad", "°", "°C", "°F", "bit", "%")
# Spellings, then a factor and the powers of other units. Those of this first table take SI prefixes.
_PREFIXABLE = """
    m metre meter = 1 m; g gram = 0.001 kg; s second sec = 1 s; A ampere = 1 A; K kelvin = 1 K; mol mole = 1 mol
    Hz hertz = 1 s-1; N newton = 1 kg m s-2; Pa pascal = 1 N m-2; J joule = 1 N m; W watt = 1 J s-1; C coulomb = 1 A s
    V volt = 1 W A-1; Ω ohm = 1 V A-1; F farad = 1 C V-1; L l litre liter = 0.001 m3; bar = 100000 Pa
    Wh = 3600 J; Ah = 3600 C; rad radian = 1 rad; bit = 1 bit; B byte = 8 bit
"""
_OTHERS = """
    min minute = 60 s; h hr hour = 3600 s; d day = 86400 s; cd candela = 1 cd; ° deg degree = 1 °; t tonne = 1000 kg
    °C degC = 1 °C; °F degF = 1 °F; mmHg = 133.322387415 Pa; lx lux = 1 cd m-2; rpm = 1 min-1; kph = 1000 m h-1
    in inch = 0.0254 m; ft foot = 0.3048 m; yd yard = 0.9144 m; mi mile = 1609.344 m; nmi = 1852 m; mph = 1 mi h-1
    kn kt knot = 1 nmi h-1; lb pound = 0.45359237 kg; lbf = 9.80665 lb m s-2; psi = 1 lbf in-2
    percent = 1 %; one = 1
"""
_PREFIXES = """p pico -12; n nano -9; u micro -6; µ micro -6; μ micro -6; m milli -3; c centi -2; d deci -1; h hecto 2;
    k kilo 3; M mega 6; G giga 9"""
_QUANTITIES = """
    Length Distance Height Width Radius Diameter Altitude = 1 m; Mass = 1 kg; Duration Time TimeInstant Period = 1 s
    ElectricCurrent = 1 A;
    Speed = 1 m s-1; Acceleration = 1 m s-2; Area = 1 m2; Volume = 1 m3; VolumeFlowRate = 1 m3 s-1; Force = 1 N
    MassFlowRate = 1 kg s-1; MassDensity = 1 kg m-3; Pressure = 1 Pa; Energy Torque = 1 J; Power = 1 W; Frequency = 1 Hz
    Voltage ElectricPotential ElectricPotentialDifference = 1 V; ElectricCharge = 1 C; Resistance = 1 Ω
"""


_SCALES = {
    "°C_abs": Unit(Fraction(1), (("K", 1),), Fraction(27315, 100)),
    "°F_abs": Unit(Fraction(5, 9), (("K", 1),), Fraction(45967, 180)),
}


def _definitions(table: str) -> dict[str, str]:
    rows = (row.partition("=") for row in table.replace("\n", ";").split(";"))
    return {name: definition for names, _, definition in rows for name in names.split()}


_PREFIXABLE_UNITS = _definitions(_PREFIXABLE)
_UNITS = _PREFIXABLE_UNITS | _definitions(_OTHERS)
_QUANTITY_UNITS = {name.lower(): definition for name, definition in _definitions(_QUANTITIES).items()}
_PREFIX_ROWS = [row.split() for row in _PREFIXES.split(";")]


@cache
def _defined(definition: str) -> Unit:
    factor, *parts = definition.split()
    unit = Unit(Fraction(factor), NONE)
    for part in parts:
        symbol = part.rstrip("-0123456789")
        unit = unit.times(_listed(symbol), int(part[len(symbol) :] or 1))
    return unit


def _listed(name: str) -> Unit:
    if name == "%":
        return Unit(Fraction(1, 100), PERCENT)
    return base_unit(name) if name in _BASES else _defined(_UNITS[name])


def _simple(name: str) -> Unit | None:
    """A listed unit, with or without a prefix: a symbol takes a prefix's letter, and a word takes its word."""
    if name in _UNITS or name in _BASES:
        return _listed(name)
    for letter, word, power in _PREFIX_ROWS:
        symbol, spelt = name.removeprefix(letter), name.removeprefix(word)
        for rest, fits in ((symbol, len(symbol) <= 3), (spelt, len(spelt) > 2)):
            if fits and rest in _PREFIXABLE_UNITS:
                return _listed(rest).times(Unit(Fraction(10), NONE), int(power))
    return _SCALES.get(name)


@lru_cache(maxsize=256)
def unit_named(name: str) -> Unit | None:
    is_plural = len(name) > 3 and name.endswith("s")
    return _simple(name) or (_simple(name[:-1]) if is_plural else None) or _spelt_out(name)


def _spelt_out(name: str) -> Unit | None:
    """As SI names its derived units: 'km/h', 'kW⋅h', 'm⋅s⁻²'."""
    found = PLAIN
    for sign, side in zip((1, -1), name.partition("/")[::2], strict=True):
        for factor in side.replace("·", "⋅").split("⋅") if side else ():
            symbol = factor.rstrip(_SUPERSCRIPTS)
            power = factor[len(symbol) :].translate(str.maketrans(_SUPERSCRIPTS, "-123456789")) or "1"
            if (unit := _simple(symbol)) is None or len(power.removeprefix("-")) != 1 or power.endswith("-"):
                return None
            found = found.times(unit, sign * int(power))
    return found if name else None


def prefix_named(name: str) -> Fraction | None:
    return next((Fraction(10) ** int(power) for _, word, power in _PREFIX_ROWS if word == name), None)


def dimension_of_quantity(name: str) -> Dimension | None:
    """For a type such as `LengthValue`, or a feature such as `ISQ::length`."""
    definition = _QUANTITY_UNITS.get(name.removesuffix("Value").lower())
    return _defined(definition).dimension if definition else None
