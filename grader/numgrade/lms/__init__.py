"""Learning management systems: one file holds all that we know of one system, in and out."""

from pathlib import Path

from numgrade.intake.uploads import Layout
from numgrade.lms import blackboard, brightspace, canvas, gradescope, moodle
from numgrade.lms.gradebook import Gradebook
from numgrade.model.errors import UsageError
from numgrade.model.people import Person
from numgrade.render.spreadsheet import Sheet, read_sheet

# The loosest pattern comes last.
LAYOUTS: tuple[Layout, ...] = (
    gradescope.parts,
    brightspace.parts,
    moodle.parts,
    blackboard.parts,
    canvas.parts,
)


def read_roster(file: Path) -> list[Person]:
    """The students in a gradebook, or in Canvas's list of groups."""
    sheet = read_sheet(file)
    people = canvas.group_members(sheet) or recognise(sheet).people.values()
    return [person for person in people if not canvas.is_test_student(person)]


def recognise(sheet: Sheet) -> Gradebook:
    for system in (canvas, brightspace, blackboard, moodle):
        if gradebook := system.gradebook(sheet):
            return gradebook
    raise UsageError(
        f"{sheet.file} is neither Canvas's, Blackboard's or Brightspace's gradebook nor Moodle's grading "
        "worksheet. Give the CSV file as it was downloaded."
    )
