"""From files, folders and tables to `Scores`. Every file that a user brings is read here."""

from analysis.readers.catalogue import catalogue_path
from analysis.readers.files import read_json, read_text
from analysis.readers.loading import is_built_in, load
from analysis.readers.summary import Summary, summarise
from analysis.readers.tabular.auxiliary import read_names, read_table
from analysis.readers.tabular.sheet import Sheet
from analysis.readers.tabular.sources import read_sheet

__all__ = [
    "Sheet",
    "Summary",
    "catalogue_path",
    "is_built_in",
    "load",
    "read_json",
    "read_names",
    "read_sheet",
    "read_table",
    "read_text",
    "summarise",
]
