"""The units that are compared, by their CLDR names, and how large each is."""

from itertools import product
from math import isclose

Units = frozenset[str]
"""All that a name may mean: "pound" is `mass-pound` and `currency-GBP`, among others."""

_METRIC: dict[str, dict[str, float]] = {
    "length": {
        "kilometer": 1e3, "meter": 1, "decimeter": 0.1, "centimeter": 0.01, "millimeter": 1e-3,
        "micrometer": 1e-6, "nanometer": 1e-9,
    },
    "area": {"square-kilometer": 1e6, "hectare": 1e4, "square-meter": 1, "square-centimeter": 1e-4},
    "volume": {
        "cubic-meter": 1e3, "hectoliter": 100, "liter": 1, "deciliter": 0.1, "centiliter": 0.01,
        "milliliter": 1e-3, "cubic-centimeter": 1e-3,
    },
    "mass": {"tonne": 1e3, "kilogram": 1, "gram": 1e-3, "milligram": 1e-6, "microgram": 1e-9},
    "speed": {"kilometer-per-hour": 1, "meter-per-second": 3.6},
    "duration": {"hour": 3600, "minute": 60, "second": 1, "millisecond": 1e-3, "microsecond": 1e-6},
    "digital": {
        "petabyte": 1e15, "terabyte": 1e12, "gigabyte": 1e9, "megabyte": 1e6, "kilobyte": 1e3,
        "byte": 1, "terabit": 1.25e11, "gigabit": 1.25e8, "megabit": 1.25e5, "kilobit": 125,
        "bit": 0.125,
    },
    "power": {"gigawatt": 1e9, "megawatt": 1e6, "kilowatt": 1e3, "watt": 1, "milliwatt": 1e-3},
    "energy": {"kilowatt-hour": 3.6e6, "kilojoule": 1e3, "joule": 1},
    "frequency": {"gigahertz": 1e9, "megahertz": 1e6, "kilohertz": 1e3, "hertz": 1},
    "pressure": {
        "megapascal": 1e6, "bar": 1e5, "kilopascal": 1e3, "hectopascal": 100, "millibar": 100,
        "pascal": 1,
    },
    "electric": {"ampere": 1, "milliampere": 1e-3},
    "concentr": {"percent": 0.01, "permille": 1e-3},
    "temperature": {"celsius": 1, "fahrenheit": 5 / 9},
}  # fmt: skip
_CUSTOMARY: dict[str, dict[str, float]] = {
    "length": {
        "mile": 1609.3, "nautical-mile": 1852, "yard": 0.9144, "foot": 0.3048, "inch": 0.0254,
    },
    "area": {"square-mile": 2.59e6, "acre": 4047, "dunam": 1e3, "square-foot": 0.0929},
    "volume": {
        "gallon": 3.785, "pint": 0.473, "cup": 0.24, "fluid-ounce": 0.0296, "tablespoon": 0.015,
        "teaspoon": 0.005,
    },
    "mass": {"pound": 0.4536, "ounce": 0.02835},
    "speed": {"mile-per-hour": 1.609, "knot": 1.852},
    "duration": {"year": 31_557_600, "month": 2_629_800, "week": 604_800, "day": 86_400},
    "power": {"horsepower": 745.7},
    "pressure": {"pound-force-per-square-inch": 6895},
}  # fmt: skip

SIZES: dict[str, float] = {
    f"{dimension}-{name}": size
    for table in (_METRIC, _CUSTOMARY)
    for dimension, sizes in table.items()
    for name, size in sizes.items()
}
INTERNATIONAL = frozenset(
    f"{dimension}-{name}" for dimension, sizes in _METRIC.items() for name in sizes
)
"""The units whose symbols any language may use."""

TEMPERATURES = frozenset({"temperature-celsius", "temperature-fahrenheit"})
# Everyday language does not tell these from the units beside them.
LOOSELY_NAMED = {
    "angle-degree": TEMPERATURES,
    "temperature-generic": TEMPERATURES,
    "mass-ton": frozenset({"mass-tonne"}),
    "mass-ounce": frozenset({"mass-ounce", "volume-fluid-ounce"}),
    "length-mile": frozenset({"length-mile", "length-nautical-mile"}),
}

_FAHRENHEIT_AT_ZERO = 32
# A conversion is rounded: 100 miles may become 150 km, and 30 yards 30 metres.
_TOLERANCE = 0.09
# Between metric units it is exact, except that a kilobyte may be 1,024 bytes.
_METRIC_TOLERANCE = 0.025


def dimensions(units: Units) -> set[str]:
    return {unit.partition("-")[0] for unit in units}


def alternatives_to(units: Units) -> Units:
    """Return the other units that the same amount could be given in."""
    prefixes = tuple(f"{dimension}-" for dimension in dimensions(units))
    return frozenset(unit for unit in SIZES if unit.startswith(prefixes)) - units


def are_equal(value: float, units: Units, other_value: float, other_units: Units) -> bool:
    """Whether two amounts in different units may be the same, after rounding.

    >>> are_equal(10, frozenset({"length-mile"}), 16, frozenset({"length-kilometer"}))
    True
    """
    if not units.isdisjoint(other_units):
        return False
    for unit, other in product(units & SIZES.keys(), other_units & SIZES.keys()):
        if len(dimensions(frozenset([unit, other]))) > 1:
            continue
        if unit in TEMPERATURES:
            is_celsius = unit == "temperature-celsius"
            celsius, fahrenheit = (value, other_value) if is_celsius else (other_value, value)
            # The values have no signs.
            if any(
                abs(abs(1.8 * signed + _FAHRENHEIT_AT_ZERO) - fahrenheit) <= 2
                for signed in (celsius, -celsius)
            ):
                return True
            continue
        tolerance = _METRIC_TOLERANCE if {unit, other} <= INTERNATIONAL else _TOLERANCE
        sizes = value * SIZES[unit], other_value * SIZES[other]
        if isclose(*sizes, rel_tol=tolerance):
            return True
    return False
