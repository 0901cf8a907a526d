"""Writes files/orchards.csv, which is simulated. Run it only to change the table.

The numeric columns alone explain over 70% of the harvest's variance, and all columns about 85%. So any
fair model gets far below it. The noise has a variance of 2,500, which keeps every fair MSE far
above any root mean squared error.
"""

from pathlib import Path

import numpy as np
import pandas as pd

ROWS = 400
SOILS = {"clay": -40, "loam": 45, "sand": -15}
VARIETIES = {"early": -35, "late": 35, "mid": 0}


def orchards(rng):
    summer = rng.normal(0, 2, ROWS)
    table = pd.DataFrame(
        {
            "soil": rng.choice(list(SOILS), ROWS),
            "variety": rng.choice(list(VARIETIES), ROWS),
            "tree_age": rng.integers(4, 30, ROWS),
            "rain": rng.normal(620, 90, ROWS).round(),
            "nitrogen": rng.normal(80, 20, ROWS).round(1),
            "ph": rng.normal(6.4, 0.4, ROWS).round(2),
        }
    )
    for month, usual in {"june": 18, "july": 21, "august": 20}.items():
        table[f"temp_{month}"] = (usual + summer + rng.normal(0, 0.4, ROWS)).round(1)
    for number in range(1, 13):
        table[f"sensor_{number}"] = rng.normal(50, 10, ROWS).round(1)
    harvest = 45 * summer + 10 * table.tree_age + 0.8 * table.rain + 1.5 * table.nitrogen - 40 * table.ph
    harvest += table.soil.map(SOILS) + table.variety.map(VARIETIES) + rng.normal(400, 50, ROWS)
    table["harvest"] = harvest.round(1)
    for column, share in {"nitrogen": 0.12, "ph": 0.08, "soil": 0.04}.items():
        table.loc[rng.random(ROWS) < share, column] = np.nan
    return table


if __name__ == "__main__":
    orchards(np.random.default_rng(15)).to_csv(Path(__file__).parent / "files/orchards.csv", index=False)
