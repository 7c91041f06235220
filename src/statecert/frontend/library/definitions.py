"""What we know of units beyond the library's table. A definition is a factor and powers of units, joined by ` * `."""

# Units that convert to nothing else, each under its symbol, though the library gives them as kelvin or as one. No exact
# number converts degrees to radians, 20 ['°C'] is seldom meant as the difference that SysML makes it, and a level, an
# angle or an amount of data is no bare number.
OWN_DIMENSIONS = frozenset("kg rad ° °C °F bit dB dec oct E Hart nat Sh".split())

# By the library's name for the unit: where its figure is wrong, or is not in the base units that we hold.
CORRECTED = {
    "tonne": "1000 * kg",  # not a thousandth
    "astronomical unit": "149597870700 * m",  # not 10^11 times as much
    "electronvolt": "1.602176634e-19 * J",  # exact since 2019
    "gram": "0.001 * kg",
    "byte": "8 * bit",
    "octet": "8 * bit",
    "minute (angle)": "1/60 * °",
    "second (angle)": "1/3600 * °",
}

# The library rounds these to seven digits, which would prove that 16 oz are less than 1 lb.
EXACT = {
    "foot (US survey)": "1200/3937 * m",
    "fathom (based on US survey foot)": "6 * foot (US survey)",
    "rod (based on US survey foot)": "16.5 * foot (US survey)",
    "chain (based on US survey foot)": "66 * foot (US survey)",
    "mile (based on US survey foot)": "5280 * foot (US survey)",
    "square mile (based on US survey foot)": "27878400 * foot (US survey)^2",
    "acre (based on US survey foot)": "43560 * foot (US survey)^2",
    "acre foot (based on US survey foot)": "43560 * foot (US survey)^3",
    "pica (computer) (1/6 in)": "1/6 * in",
    "point (computer) (1/72 in)": "1/72 * in",
    "knot (nautical mile per hour)": "1 * nmi * h^-1",
    "gallon (US)": "231 * in^3",
    "barrel (for petroleum, 42 gallons (US))": "42 * gal",
    "quart (US liquid)": "1/4 * gal",
    "pint (US liquid)": "1/8 * gal",
    "cup (US)": "1/16 * gal",
    "gill (US)": "1/32 * gal",
    "fluid ounce (US)": "1/128 * gal",
    "ounce (US fluid)": "1 * floz",
    "tablespoon": "1/2 * floz",
    "teaspoon": "1/6 * floz",
    "bushel (US)": "2150.42 * in^3",
    "peck (US)": "1/4 * bu",
    "quart (US dry)": "1/32 * bu",
    "pint (US dry)": "1/64 * bu",
    "cord (128 ft^3)": "128 * ft^3",
    "ton, register": "100 * ft^3",
    "pound (avoirdupois)": "0.45359237 * kg",
    "ounce (avoirdupois)": "1/16 * lb",
    "hundredweight (short, 100 lb)": "100 * lb",
    "hundredweight (long, 112 lb)": "112 * lb",
    "ton, short (2000 lb)": "2000 * lb",
    "ton, long (2240 lb)": "2240 * lb",
    "ton, short, per cubic yard": "2000 * lb * yd^-3",
    "ton, long, per cubic yard": "2240 * lb * yd^-3",
    "ton, short, per hour": "2000 * lb * h^-1",
    "ton, assay": "175/6 * g",
    "slug": "1 * lbf * s^2 * ft^-1",
    "pound-force": "9.80665 * lb * m * s^-2",
    "ounce (avoirdupois)-force": "1/16 * lbf",
    "kip (1 kip = 1000 lbf)": "1000 * lbf",
    "ton-force (2000 lbf)": "2000 * lbf",
    "inch of mercury, conventional": "25.4 * mmHg",
    "foot of mercury, conventional": "12 * inHg",
    "inch of water, conventional": "249.08891 * Pa",
    "foot of water, conventional": "12 * inH2O",
    "foot poundal": "1 * lb * ft^2 * s^-2",
    "British thermal unit (IT)": "1055.05585262 * J",
    "British thermal unit (th)": "20920/9 * J * lb * kg^-1",
    "quad (10^15 Btu_IT)": "1e15 * Btu_IT",
    "ton of refrigeration (12 000 Btu_IT/h)": "12000 * Btu_IT * h^-1",
    "horsepower (550 ft*lbf/s)": "550 * ft * lbf * s^-1",
    "footcandle": "1 * lm * ft^-2",
}

# Common units and spellings that the library lacks.
CONVENTIONAL = {
    "meter": "1 * m",
    "sec": "1 * s",
    "hr": "1 * h",
    "l": "1 * L",
    "liter": "1 * L",
    "t": "1 * tonne",
    "pound": "1 * lb",
    "deg": "1 * °",
    "degC": "1 * °C",
    "degF": "1 * °F",
    "bar": "100000 * Pa",
    "mmHg": "133.322387415 * Pa",
    "Wh": "1 * W * h",
    "Ah": "1 * A * h",
    "rpm": "1 * min^-1",
    "kph": "1 * km/h",
    "kn": "1 * knot",
    "kt": "1 * knot",
    "percent": "1 * %",
}

# The symbols and the words that take a prefix. With more, a guess would take `pt`, `kt` or `Mb` for what it is not.
PREFIXABLE_SYMBOLS = frozenset(
    "m g s sec A K mol Hz N Pa J W C V Ω ohm F L l bar Wh Ah rad bit B H S T Wb Gy Sv Bq Bd lm lx eV var".split()
)
PREFIXABLE_WORDS = frozenset(
    """metre meter gram second sec ampere kelvin mole mol hertz newton pascal joule watt coulomb volt ohm farad litre
    liter bar radian rad bit byte henry siemens tesla weber gray sievert becquerel baud lumen lux
    electronvolt""".split()
)
# Of the other prefixes' letters, too many make words and other units' symbols: `am`, `as`, `PS`, `Em`.
SYMBOL_PREFIXES = "pico nano micro milli centi deci hecto kilo mega giga tera kibi mebi gibi tebi".split()
NOT_PREFIXED = frozenset({"pH"})
