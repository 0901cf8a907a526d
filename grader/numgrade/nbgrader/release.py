"""Our part in `nbgrader generate_assignment`. Other notebooks pass through as they always did."""

import json
from typing import Any

from nbconvert.exporters import NotebookExporter
from nbformat import NotebookNode
from nbgrader.api import Gradebook

from numgrade.nbgrader.cells import exercise_of

# Stock `autograde` starts the kernel that the gradebook names; ours starts none. So if our configuration is
# ever lost, nbgrader stops with "No such kernel named ..." before it runs a line of any student's code.
_NO_KERNEL = {"name": "configuration-is-missing--run-numgrade-nbgrader-again", "display_name": "numgrade"}


class ReleaseExporter(NotebookExporter):
    def from_notebook_node(self, nb: NotebookNode, resources: Any = None, **options: Any) -> tuple[Any, Any]:
        names = resources["nbgrader"]
        is_ours = any(map(exercise_of, nb.cells))
        released = super().from_notebook_node(nb, resources, **options)
        if is_ours and not self.parent.no_database:  # type: ignore[union-attr]
            with Gradebook(names["db_url"]) as gradebook:
                gradebook.find_notebook(names["notebook"], names["assignment"]).kernelspec = json.dumps(
                    _NO_KERNEL
                )
                gradebook.db.commit()
        return released
