"""The vetted units: pint's name for each, and how people write it. docs/data-files.md lists them.

A spelling that stands under several units means whichever of them fits the other side of a conversion.
"""

DEFINITIONS = ("mach = [mach]", "image_pixel = [image_pixel]", "nato_mil = turn / 6400")

SPELLINGS = {
    # Length
    "meter": "m M mt meter meters metre metres",
    "kilometer": "km kilometer kilometers kilometre kilometres",
    "centimeter": "cm centimeter centimeters centimetre centimetres",
    "millimeter": "mm MM millimeter millimeters millimetre millimetres",
    "micrometer": "um µm μm micron microns micrometer micrometre",
    "nanometer": "nm nanometer nanometers nanometre nanometres",
    "foot": "ft foot feet",
    "hectofoot": "hft FL",
    "kilofoot": "kft",
    "inch": "in inch inches",
    "yard": "yd yard yards",
    "mile": "SM mi mile miles statute_mile statute_miles",
    "nautical_mile": "NM nm nmi nautical_mile nautical_miles",
    "image_pixel": "px pixel pixels",
    # Time and frequency
    "second": "s sec secs second seconds",
    "millisecond": "ms msec millisecond milliseconds",
    "microsecond": "us µs μs usec microsecond microseconds",
    "nanosecond": "ns nanosecond nanoseconds",
    "minute": "min mins minute minutes",
    "hour": "h hr hrs hour hours",
    "day": "d day days",
    "hertz": "Hz hertz",
    "kilohertz": "kHz",
    "megahertz": "MHz MHZ Mhz mhz",
    "gigahertz": "GHz",
    # Speed and acceleration
    "knot": "kt kts kn knot knots",
    "foot / minute": "fpm",
    "foot / second": "fps",
    "meter / second": "mps",
    "kilometer / hour": "kph kmh",
    "mile / hour": "mph",
    "mach": "mach Ma M",
    "standard_gravity": "g G standard_gravity",
    # Angle
    "degree": "deg degs degree degrees ° grad",
    "radian": "rad radian radians",
    "milliradian": "mrad mil mils milliradian milliradians",
    "nato_mil": "nato_mil mil mils",
    "gon": "gon grad",
    "arcminute": "arcmin arcminute",
    "arcsecond": "arcsec arcsecond",
    "turn": "rev revolution revolutions rotations turn turns",
    "turn / minute": "rpm",
    "turn / second": "rps Hz",
    "degree / second": "dps",
    # Temperature
    "degC": "degC C celsius ℃",
    "degF": "degF F fahrenheit ℉",
    "kelvin": "degK K kelvin",
    "degR": "degR rankine",
    # Pressure
    "pascal": "Pa pascal pascals",
    "hectopascal": "hPa hectopascal hectopascals",
    "kilopascal": "kPa kilopascal",
    "megapascal": "MPa",
    "bar": "bar",
    "millibar": "mb mbar millibar millibars",
    "atmosphere": "atm",
    "psi": "psi",
    "force_pound / foot ** 2": "psf",
    "inch_Hg": "inHg Hg in inch inches",
    "millimeter_Hg": "mmHg Hg",
    "inch_H2O": "inWC in inch inches",
    # Mass, force, volume and flow
    "kilogram": "kg kgs kilogram kilograms",
    "gram": "g gram grams",
    "milligram": "mg",
    "metric_ton": "t mt tonne tonnes",
    "pound": "lb lbs lbm pound pounds",
    "slug": "slug slugs",
    "newton": "N newton newtons",
    "decanewton": "daN",
    "kilonewton": "kN",
    "force_pound": "lbf lb lbs pound pounds",
    "force_kilogram": "kgf",
    "newton * meter": "Nm",
    "liter": "L liter liters litre litres",
    "milliliter": "mL ml",
    "gallon": "gal gals gallon gallons USG",
    "quart": "qt quart quarts",
    "pound / hour": "pph",
    "gallon / hour": "gph",
    "liter / hour": "lph",
    # Energy, electricity, light and ratios
    "joule": "J joule joules",
    "kilojoule": "kJ",
    "watt": "W watt watts",
    "kilowatt": "kW",
    "horsepower": "hp",
    "watt_hour": "Wh",
    "kilowatt_hour": "kWh",
    "volt": "V volt volts",
    "millivolt": "mV",
    "ampere": "A amp amps ampere amperes",
    "milliampere": "mA",
    "ampere_hour": "Ah",
    "milliampere_hour": "mAh",
    "lux": "lx lux",
    "kilolux": "klx",
    "candela": "cd",
    "percent": "% pct percent %RPM",
    "ppm": "ppm",
}

# In another case, these are other units: Mm is not mm, and mHz is not MHz.
CASE_MATTERS = frozenset(
    "mm MM ms mg ml mL MHz MHZ Mhz mhz MPa mV mA Ma mAh t d A N K".split()  # noqa: SIM905 (as in the table above)
)

# What to say where more than one meaning fits.
AMBIGUOUS = {
    "nm": "nautical miles or nanometres; write 'NM' or 'nanometer'",
    "grad": "degrees or gons; write 'deg' or 'gon'",
    "hg": "inches or millimetres of mercury; write 'inHg' or 'mmHg'",
    **dict.fromkeys(("mil", "mils"), "NATO mils or milliradians; write 'NATO mil' or 'mrad'"),
    **dict.fromkeys(("in", "inch", "inches"), "inches of mercury or of water; write 'inHg' or 'inWC'"),
}
