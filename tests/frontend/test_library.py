"""The standard library's names and units."""

import subprocess
import sys
from fractions import Fraction

import pytest

from statecert.frontend.library import (
    NONE,
    PERCENT,
    TIME,
    Unit,
    anywhere,
    definitions,
    dimension_of,
    dimension_text,
    entry,
    implied,
    package,
    prefix_of,
    table,
    unit_named,
    unit_of,
)

LENGTH, MASS, KELVIN = (("m", 1),), (("kg", 1),), (("K", 1),)
UNITS = {
    found: unit_of(found)
    for owner in ("SI", "USCustomaryUnits")
    for name in table.names_by_owner()[owner]
    if unit_of(found := entry(owner).member(name))
}


def test_an_entry_describes_its_element():
    second = entry("SI::s")
    assert (second.name, second.short_name, second.path) == ("second", "s", "SI::second")
    assert (second.kind, second.is_definition, second.owner) == ("attribute", False, package("SI"))
    assert package("SI").owner is None
    assert package("USCU") is package("USCustomaryUnits")
    assert package("Statecert") is package("Integer") is package("") is None
    with pytest.raises(KeyError):
        entry("SI::furlong")


@pytest.mark.parametrize(
    ("path", "kind", "is_definition"),
    [
        ("ScalarValues", "package", False),
        ("ScalarValues::Integer", "attribute", True),
        ("Collections::Array::rank", "attribute", False),
        ("RealFunctions::sqrt", "calc", True),
        ("Performances::BooleanEvaluation", "constraint", True),
        ("Occurrences::Occurrence", "occurrence", True),
        ("Base::things::that", "reference", False),
        ("Time::universalClock", "part", False),
        ("UseCases::UseCase", "use case", True),
        ("VerificationCases::VerdictKind::pass", "enum", False),
        ("ModelingMetadata::Rationale", "metadata", True),
    ],
)
def test_kinds(path, kind, is_definition):
    assert (entry(path).kind, entry(path).is_definition) == (kind, is_definition)


@pytest.mark.parametrize(
    ("owner", "name", "path"),
    [
        ("SI", "kilo", "SIPrefixes::kilo"),
        ("SI", "MassValue", "ISQBase::MassValue"),  # through two public imports
        ("Time", "TimeValue", "ISQBase::DurationValue"),  # an imported alias
        ("SI", "m/s²", "SI::metre second to the power minus 2"),
        ("RealFunctions", "Real", "ScalarValues::Real"),
        ("States::stateActions", "start", "States::StateAction::start"),  # not that of its other general, an action
        ("Actions::ForLoopAction", "var", "Actions::ForLoopAction::var"),  # protected
        ("Actions::ForLoopAction", "index", None),  # private
        ("USCustomaryUnits", "kg", None),  # privately imported
        ("Requirements", "RequirementConstraintCheck", None),
        ("Actions::Action", "startShot", None),  # redefined as `start`
        ("ISQ::MassValue", "rank", None),  # redefined by one general, though another has it
        ("SI", "KG", None),
        ("SI", "m\tSI", None),
        ("SI", "\ud800", None),
        ("SI", "", None),
    ],
)
def test_members(owner, name, path):
    assert entry(owner).member(name) is (path and entry(path))
    assert (name in entry(owner).member_names()) == bool(path)


def test_every_row_is_found_and_refers_to_other_rows():
    for owner, names in table.names_by_owner().items():
        for name in names:
            row = table.row(owner, name)
            assert all(entry(path).path == path for path in (*row.generals, *row.redefines, *row.imports))
            assert owner in table.owners_of(name)


def test_is_a_follows_types_and_generals():
    assert entry("ScalarValues::Positive").is_a("ScalarValues::Real")
    assert not entry("ScalarValues::Real").is_a("ScalarValues::Integer")
    assert entry("ISQ::mass").is_a("ISQ::MassValue")
    assert entry("SI::km").is_a("MeasurementReferences::MeasurementUnit")
    assert entry("States::StateAction::start").is_a("Occurrences::Occurrence::startShot")


@pytest.mark.parametrize(
    ("name", "path"),
    [
        ("Real", "ScalarValues::Real"),
        ("min", "SI::minute"),
        ("max", "NumericalFunctions::max"),
        ("DurationOf", "Time::DurationOf"),
        ("gal", "USCustomaryUnits::gal"),
        ("Rationale", "ModelingMetadata::Rationale"),
        ("entryAction", None),
        ("Nothing", None),
    ],
)
def test_anywhere(name, path):
    assert anywhere(name) is (path and entry(path))


@pytest.mark.parametrize(
    ("kind", "is_definition", "members"),
    [
        ("part", True, "self this start done localClock"),
        ("attribute", False, "self that"),
        ("state", True, "entryAction doAction exitAction subactions start done"),
        ("state", False, "that this done"),
        ("transition", False, "accepter effect payload receiver"),
        ("accept", False, "payload receiver acceptedMessage"),
        ("send", False, "payload sender receiver"),
        ("binary connection", True, "source target"),
        ("requirement", True, "subj assumptions constraints result"),
        ("verification", True, "subj obj verdict"),
        ("use case", False, "actors start done"),
    ],
)
def test_implied_generals_have_the_usual_members(kind, is_definition, members):
    general = implied(kind, is_definition)
    assert general.is_definition == is_definition
    assert [name for name in members.split() if not general.member(name)] == []


def test_some_declarations_imply_nothing():
    assert implied("package", False) is implied("transition", True) is None


@pytest.mark.parametrize(
    ("name", "factor", "dimension"),
    [
        ("g", "1/1000", MASS),
        ("tonne", "1000", MASS),
        ("lb", "0.45359237", MASS),
        ("NM", "1852", LENGTH),
        ("ua", "149597870700", LENGTH),
        ("d", "86400", TIME),
        ("gal", "0.003785411784", (("m", 3),)),
        ("hp", "745.69987158227022", (("kg", 1), ("m", 2), ("s", -3))),
        ("inHg", "3386.388640341", (("kg", 1), ("m", -1), ("s", -2))),
        ("lx", "1", (("cd", 1), ("m", -2))),
        ("dB", "1", (("dB", 1),)),
        ("B/s", "8", (("bit", 1), ("s", -1))),
        ("rad⋅s⁻¹", "1", (("rad", 1), ("s", -1))),
        ("arcmin", "1/60", (("°", 1),)),
        ("°C", "1", (("°C", 1),)),
        ("degF", "1", (("°F", 1),)),
        ("°R", "5/9", KELVIN),
        ("UTC", "1", (("UTC", 1),)),
        ("one", "1", NONE),
        ("%", "1/100", PERCENT),
        ("ms", "1/1000", TIME),
        ("µs", "1e-6", TIME),
        ("milliseconds", "1/1000", TIME),
        ("rpm", "1/60", (("s", -1),)),
        ("KiB", "8192", (("bit", 1),)),
        ("mAh", "3.6", (("A", 1), ("s", 1))),
        ("kW⋅h", "3600000", (("kg", 1), ("m", 2), ("s", -2))),
        ("rad/ms", "1000", (("rad", 1), ("s", -1))),
        ("kJ/(kg⋅K)", "1000", (("K", -1), ("m", 2), ("s", -2))),
    ],
)
def test_units(name, factor, dimension):
    assert unit_named(name) == Unit(Fraction(factor), dimension)


@pytest.mark.parametrize(
    "name", ["", "dBm", "mB", "Mb", "pH", "PS", "mPas", "gallon", "kilos", "km/h/s", "m/m/s", "mass", "kilo", "m⁻"]
)
def test_no_unit_is_guessed(name):
    assert unit_named(name) is None


def test_absolute_scales_convert_to_kelvin():
    assert unit_of(entry("SI::°C_abs")) == Unit(Fraction(1), KELVIN, Fraction("273.15"))
    assert unit_of(entry("USCustomaryUnits::°F_abs")) == Unit(Fraction(5, 9), KELVIN, Fraction("459.67") * 5 / 9)


def test_the_library_comes_before_a_conventional_spelling():
    for found, unit in UNITS.items():
        assert unit_named(found.name) == unit_named(found.short_name or found.name) == unit
    assert not any(name in (found.name, found.short_name) for found in UNITS for name in definitions.CONVENTIONAL)


def test_exact_definitions_round_to_the_figures_of_the_library():
    for name in definitions.EXACT:
        found = entry(f"USCustomaryUnits::{name}")
        _, factor, *powers = found.row.measure
        stated = Unit(Fraction(factor), NONE)
        for path, _, power in (each.rpartition(" ") for each in powers):
            stated = stated.times(unit_of(entry(path)), int(power))
        assert stated.dimension == unit_of(found).dimension
        assert abs(stated.factor / unit_of(found).factor - 1) < 5e-7, name


def test_each_quantity_takes_the_units_that_the_library_gives_it():
    refused = {
        found.short_name
        for found, unit in UNITS.items()
        for general in found.row.generals
        if (quantity := entry("ISQ").member(entry(general).name.replace("Unit", "Value")))
        and dimension_of(quantity) not in (None, unit.dimension)
    }
    wrongly_typed = "Sv/s W/kg m²⋅s⁻³ m²⋅A eV⋅m⁻²/kg J⋅s⋅eV⋅s J⁻¹⋅m⁻³⋅eV⁻¹⋅m⁻³ m³/C⋅m³⋅s⁻¹⋅A⁻¹"
    assert refused == set(wrongly_typed.split())


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("ISQ::LengthValue", "m"),
        ("ISQ::width", "m"),
        ("ISQ::mass", "kg"),
        ("ISQ::voltage", "V"),
        ("ISQ::FrequencyValue", "Hz"),
        ("ISQ::CapacitanceValue", "F"),
        ("ISQ::AccelerationValue", "m/s^2"),
        ("Time::TimeInstantValue", "s"),
    ],
)
def test_dimensions(path, text):
    assert dimension_text(dimension_of(entry(path))) == text


@pytest.mark.parametrize(
    "path",
    """ISQ::TemperatureValue ISQ::ThermodynamicTemperatureValue ISQ::HeatCapacityValue ISQ::AngularMeasureValue
    ISQ::AngularVelocityValue ISQ::SoundPressureLevelValue ISQ::TransferRateValue MeasurementReferences::CountValue
    Quantities::ScalarQuantityValue ISQ::CartesianVelocity3dVector Time::DateTime ScalarValues::Real
    SI::m SI""".split(),
)
def test_open_dimensions_and_what_is_no_quantity(path):
    assert dimension_of(entry(path)) is None


def test_prefixes():
    assert prefix_of(entry("SI::milli")) == Fraction(1, 1000)
    assert prefix_of(entry("SI::mebi")) == 2**20
    assert prefix_of(entry("SI::m")) is unit_of(entry("SI::milli")) is unit_of(entry("ISQ::LengthUnit")) is None


def test_a_few_names_do_not_read_the_whole_table():
    script = """
from statecert.frontend.library import entry, table, unit_named
assert entry("ScalarValues::Integer") and unit_named("ms") and not entry("SI").member("start")
assert table.names_by_owner.cache_info().misses == 0
"""
    subprocess.run([sys.executable, "-c", script], check=True, timeout=60)
