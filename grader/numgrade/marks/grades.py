"""grades.csv: a row per student and a column per exercise, for a spreadsheet."""

import csv
import io
import re

from numgrade.marks.pages import points
from numgrade.marks.tally import Tally

# Where a cell may begin: in much of Europe, Excel splits lines at semicolons.
_FORMULA = re.compile(r"(^|;)(?=[\t\r]|\s*[-=+@])")


def grades_csv(tally: Tally) -> bytes:
    """With a byte-order mark, without which Excel garbles Chinese names."""
    names = [exercise.name for exercise in tally.exercises]
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["student", *names, "total"])
    for row in tally.rows:
        scores = [*map(row.scores.get, names), row.total]
        cells = ["" if score is None else points(score) for score in scores]
        writer.writerow([_FORMULA.sub(r"\1'", row.student), *cells])
    return text.getvalue().encode("utf-8-sig")
