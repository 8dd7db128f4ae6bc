"""The units and currency families that the language files refer to by name."""

from decimal import Decimal

from .figure import Unit

_FACTORS = {
    "ratio": "percent=0.01 points=0.01 bp=0.0001 permille=0.001",
    "multiple": "times=1",
    "duration": "ns=1e-9 us=1e-6 ms=0.001 s=1 min=60 h=3600 day=86400 week=604800 month=2629800 year=31557600",
    "length": "nm=1e-9 mm=0.001 cm=0.01 m=1 km=1000 inch=0.0254 ft=0.3048 yd=0.9144 mi=1609.344",
    "area": "sqm=1 sqft=0.09290304 sqkm=1e6 acre=4046.8564224 ha=10000",
    "mass": "mcg=1e-6 mg=0.001 g=1 kg=1000 tonne=1e6 oz=28.349523125 lb=453.59237",
    "volume": "ml=0.001 l=1 cbm=1000 gal=3.785411784 floz=0.0295735295625",
    "speed": "kmh=1 mph=1.609344 mps=3.6 knot=1.852",
    "temperature": "celsius fahrenheit",
    "data": "byte=1 kb=1e3 mb=1e6 gb=1e9 tb=1e12 kib=1024 mib=1048576 gib=1073741824 tib=1099511627776",
    "bandwidth": "kbps=1e3 mbps=1e6 gbps=1e9",
    "frequency": "hz=1 khz=1e3 mhz=1e6 ghz=1e9",
    "power": "watt=1 kw=1e3 mw=1e6",
    "energy": "kj=1 kcal=4.184 wh=3.6 kwh=3600 mwh=3.6e6 gwh=3.6e9",
    "resolution": "megapixel=1",
    "charge": "mah=1",
    "voltage": "volt=1",
    "pressure": "hpa=100 kpa=1000 psi=6894.757 mmhg=133.322",
    "concentration": "mgdl mmoll",
}
_FAMILIES = {
    "DOLLAR": "USD CAD AUD NZD SGD HKD TWD",
    "PESO": "MXN ARS CLP COP PHP",
    "POUND": "GBP EGP LBP SDG SYP",
    "RUPEE": "INR PKR LKR NPR",
    "DIRHAM": "AED MAD",
    "RIAL": "SAR QAR OMR YER IRR",
    "DINAR": "KWD BHD JOD IQD TND DZD LYD RSD",
    "FRANC": "CHF XOF XAF",
}

UNITS = {
    name: Unit(name, dimension, Decimal(factor) if factor else None)
    for dimension, factors in _FACTORS.items()
    for name, _, factor in (entry.partition("=") for entry in factors.split())
}


def currency_codes(names: str) -> frozenset[str]:
    """The ISO codes that some codes and families stand for."""
    return frozenset(code for name in names.split() for code in _FAMILIES.get(name, name).split())
