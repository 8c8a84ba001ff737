"""Finding the prints for the papers' benchmarks: as their makers released them, or in TRIRADIUS_DATA."""

import os
import sys
from pathlib import Path

from triradius.errors import DataError, TriradiusError

#: For each option: what it names, and the folder of TRIRADIUS_DATA that stands in for it.
SETS = {
    "sd4": ("NIST SD4 as released, or any labelled set of rolled prints", "sd4-rolled"),
    "crops": ("the CCAE authors' own crops, with their labels", "sd4-core-crops"),
    "socofing": ("SOCOFing's Real folder", "socofing"),
    "altered": ("SOCOFing's Altered/Altered-Easy folder", "socofing-altered"),
}


def add_sets(parser, *names):
    for name in names:
        parser.add_argument(f"--{name}", type=Path, metavar="FOLDER", help=SETS[name][0])


def prepared_folder(options, name):
    """A folder of TRIRADIUS_DATA, or None. It is never mixed with folders that were named."""
    top = os.environ.get("TRIRADIUS_DATA")
    named = any(getattr(options, option, None) for option in SETS)
    return Path(top, name) if top and not named and Path(top, name).is_dir() else None


def find_set(options, name):
    """The folder for one of `SETS`, or None."""
    return getattr(options, name) or prepared_folder(options, SETS[name][1])


def need_set(options, name):
    if folder := find_set(options, name):
        return folder
    raise DataError(f"Give --{name} FOLDER: {SETS[name][0]}.")


def run(main):
    """Run a benchmark. Missing or too little data ends it with a message."""
    try:
        main()
    except TriradiusError as error:
        sys.exit(f"Error: {error}")
