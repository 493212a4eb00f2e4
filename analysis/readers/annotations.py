"""Small tables that say more about models, groups and items."""

from pathlib import Path

import pandas as pd

from analysis.errors import InputError
from analysis.readers import read_sheet, read_table
from analysis.readers.tabular.vocabulary import SYNONYMS

Source = str | Path | pd.DataFrame


def read_bases(source: Source) -> dict[str, str]:
    """Each model's clean base, from columns model and base. A blank base means none."""
    return read_mapping(source, {"model": ()}, {"base": ("base_model", "parent", "reference")})


def read_subscales(source: Source) -> dict[str, str]:
    """Each group's subscale, from columns group and subscale."""
    return read_mapping(source, {"group": ()}, {"subscale": ("scale", "category", "domain")})


def read_mapping(
    source: Source, key: dict[str, tuple[str, ...]], value: dict[str, tuple[str, ...]]
) -> dict[str, str]:
    """One column by another, each given with its synonyms. Blank values are left out."""
    frame, (keys,), (values,) = read_table(source, required=key, optional=value), key, value
    if values not in frame:
        raise InputError(f"{frame.attrs['name']}: there is no column named {values}.")
    found: dict[str, str] = {}
    for line, name, entry in frame[[keys, values]].itertuples():
        if entry and found.setdefault(name, entry) != entry:
            raise InputError(f"{frame.attrs['name']}, line {line}: {name} has a second {values}.")
    return found


def read_features(source: Source) -> pd.DataFrame:
    """Numeric features indexed by item id: the column named item, or else the first."""
    sheet = read_sheet(source)
    ids = sheet.find(*SYNONYMS["item"]) or 0
    labels = (ids, sheet.find(*SYNONYMS["group"]))
    features = {
        name: sheet.numbers(column)
        for column, name in enumerate(sheet.header)
        if column not in labels
    }
    return pd.DataFrame(features, index=sheet.text(ids))
