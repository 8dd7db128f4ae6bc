"""A SYNTHETIC property market. Every area, price and listing is generated from a seed; none is real."""

import random
from dataclasses import dataclass
from typing import Literal, get_args

Area = Literal["Marina Heights", "Old Harbour", "Palm Grove", "Garden Quarter"]

SEED = 7
CURRENCY = "AED"
AS_OF = "2025-06-30"
ATTRIBUTION = "groundwire synthetic property data"
MONTHS = [f"2024-{month:02}" for month in range(7, 13)] + [f"2025-{month:02}" for month in range(1, 7)]
LISTINGS_PER_AREA = 12
NEW_AREA: Area = "Garden Quarter"
"""It has no figures for a year earlier, so its yearly change is null."""


@dataclass(frozen=True)
class Market:
    area: Area
    median_price: int
    median_annual_rent: int
    price_change_yoy_pct: float | None
    transactions_last_quarter: int
    monthly_median_price: dict[str, int]


@dataclass(frozen=True)
class Listing:
    id: str
    area: Area
    bedrooms: int
    size_sqft: int
    asking_price: int
    latitude: float
    longitude: float


def generate(seed: int = SEED) -> tuple[dict[Area, Market], list[Listing]]:
    chance = random.Random(seed)
    markets = {area: _market(area, chance) for area in get_args(Area)}
    numbers = iter(chance.sample(range(1000, 10_000), LISTINGS_PER_AREA * len(markets)))
    listings = [
        _listing(f"SYN-{next(numbers)}", market, position, chance)
        for position, market in enumerate(markets.values())
        for _ in range(LISTINGS_PER_AREA)
    ]
    return markets, listings


def _market(area: Area, chance: random.Random) -> Market:
    price = year_ago = chance.uniform(900_000, 2_400_000)
    monthly = {}
    for month in MONTHS:
        price *= chance.uniform(0.995, 1.015)
        monthly[month] = int(round(price, -3))
    return Market(
        area=area,
        median_price=monthly[MONTHS[-1]],
        median_annual_rent=int(round(price * chance.uniform(0.05, 0.07), -2)),
        price_change_yoy_pct=None if area == NEW_AREA else round(100 * (price / year_ago - 1), 1),
        transactions_last_quarter=chance.randint(80, 600),
        monthly_median_price=monthly,
    )


def _listing(listing_id: str, market: Market, position: int, chance: random.Random) -> Listing:
    bedrooms = chance.randint(1, 3)
    size = 350 + 400 * bedrooms + chance.randint(-90, 90)
    asking_price = market.median_price * size / 1150 * chance.uniform(0.98, 1.15)
    # Open sea, so that no pin lands on somebody's home.
    latitude, longitude = (round(centre + 0.05 * position + chance.uniform(0, 0.02), 4) for centre in (25.6, 54.4))
    return Listing(listing_id, market.area, bedrooms, size, int(round(asking_price, -3)), latitude, longitude)


MARKETS, LISTINGS = generate()
