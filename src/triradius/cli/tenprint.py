"""`triradius tenprint`: a row for every person."""

from triradius.batch.rows import open_rows
from triradius.cli import options as shared
from triradius.cli.console import progress, say
from triradius.errors import UsageError
from triradius.model.model import load_model
from triradius.tables.writer import choose_format
from triradius.tenprint.gathering import tenprints
from triradius.tenprint.layout import tenprint_columns, tenprint_row


def command(
    paths: shared.Paths,
    model: shared.ModelFile = None,
    ppi: shared.Ppi = None,
    mirrored: shared.Mirrored = None,
    error_rate: shared.ErrorRate = None,
    format: shared.RowFormat = None,
    output: shared.Output = None,
    overwrite: shared.Overwrite = False,
    jobs: shared.Jobs = None,
) -> int:
    """Give each person's ten fingers their Henry codes and indices.

    Takes ANSI/NIST and ISO cards, images named by person and finger (017_03.png, ann/right_index.png), and
    tables with person, finger and label or file, such as the output of classify.
    """
    format = choose_format(format, output)
    with open_rows(tenprint_columns(format), format, output, overwrite) as write:
        with progress() as report:
            found = tenprints(
                paths,
                load_model(model) if model else None,
                jobs=jobs,
                progress=report,
                ppi=ppi,
                mirrored=mirrored,
                error_rate=error_rate,
            )
        for problem in found.problems:
            say(problem)
        if not found.people and not found.problems:
            raise UsageError("No prints or rows were found. Give cards, folders of images or a table.")
        if not found.people and output:
            raise UsageError(f"No person's fingers were found, so {output} was not written.")
        if found.people:
            write(tenprint_row(format, person) for person in found.people)
    whole = sum(person.henry_primary is not None for person in found.people)
    mirrored_people = sum(person.looks_mirrored for person in found.people)
    say(
        f"{len(found.people):,} {'person' if len(found.people) == 1 else 'people'}: {whole:,} with a primary"
        + (f", {mirrored_people:,} with loops that look mirrored." if mirrored_people else ".")
    )
    return 1 if found.problems else 0
