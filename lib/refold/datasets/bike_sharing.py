"""The hourly table of the UCI Bike Sharing data (Fanaee-T and Gama 2013)."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from refold.datasets import archives
from refold.datasets.content import row_digest
from refold.files import UserError
from refold.tables.columns import read_table

# What is known before an hour starts, with each column's range. `casual` and `registered` are left
# out, because they add up to the demand.
_CONDITIONS = {
    "yr": (0, 1),
    "mnth": (1, 12),
    "hr": (0, 23),
    "holiday": (0, 1),
    "weekday": (0, 6),
    "workingday": (0, 1),
    "weathersit": (1, 4),
    "temp": (0, 1),
    "hum": (0, 1),
    "windspeed": (0, 1),
}


@dataclass(frozen=True)
class HourlyRentals:
    days: np.ndarray  # (hours,), datetime64[D]
    conditions: dict[str, np.ndarray]  # (hours,) each, under the provider's column names
    rentals: np.ndarray  # (hours,), int64


def read(path: Path) -> HourlyRentals:
    """Return the hours in order of time, from `hour.csv` or from UCI's archive that holds it."""
    if path.suffix.lower() == ".zip":
        return _read_archive(path)
    table = read_table(path, ("dteday", *_CONDITIONS, "cnt"))
    comma = bool(table.cells["temp"].str.contains(",").any())
    rentals = table.numbers("cnt", comma, low=0)
    table.require(rentals % 1 == 0, "cnt", "a whole number")
    conditions = {name: table.numbers(name, comma, *span) for name, span in _CONDITIONS.items()}
    days = table.dates("dteday")
    order = np.lexsort((conditions["hr"], days))
    in_order = {name: column[order] for name, column in conditions.items()}
    return HourlyRentals(days[order], in_order, rentals[order].astype(np.int64))


def _read_archive(path: Path) -> HourlyRentals:
    found = archives.contents([path], lambda member: member.name.lower())
    if "hour.csv" not in found:
        raise UserError(f"{path} holds no hour.csv")
    with TemporaryDirectory() as folder:
        (table := Path(folder, "hour.csv")).write_bytes(found["hour.csv"])
        try:
            return read(table)
        except UserError as error:
            raise UserError(str(error).replace(str(table), f"hour.csv in {path}")) from None


def content(files: list[Path]) -> list[bytes]:
    """Return the digest of each hour's numbers."""
    hours = read(files[0])
    columns = [hours.days.astype(np.int64), *hours.conditions.values(), hours.rentals]
    return list(map(row_digest, np.column_stack(columns)))
