"""Every notebook, and every language, from top to bottom in a real kernel with the reference filled in."""

import os
import shutil
from itertools import cycle

import pytest
from jupyter_client.manager import start_new_kernel

from numgrade.course.model import load_course
from numgrade.course.paths import BUNDLED
from numgrade.course.selfcheck_zip import selfcheck_zip
from numgrade.course.stubs import render_notebook
from numgrade.model.messages import LANGUAGES

EXERCISES = [e for e in load_course(BUNDLED).exercises() if (e.folder / "experiment.py.j2").exists()]

# One kernel serves all notebooks. It forgets each one's names, self-check and choice of font,
# and draws small pictures, once each.
RESET = """
import os, sys, warnings, zipimport
import matplotlib
for name in [name for name in sys.modules if name.partition(".")[0] == "numgrade"]:
    del sys.modules[name]
sys.path_importer_cache.clear()
zipimport._zip_directory_cache.clear()
matplotlib.rcParams["font.family"] = ["sans-serif"]
%config InlineBackend.print_figure_kwargs = {{"bbox_inches": None, "dpi": 40}}
warnings.filterwarnings("always", "Glyph")
os.chdir({folder!r})
"""
ONLY_MATPLOTLIBS_FONTS = """
from matplotlib import font_manager, get_data_path
fonts = font_manager.fontManager.ttflist
fonts[:] = [font for font in fonts if font.fname.startswith(get_data_path())]
"""
HAS_CHINESE_FONT = """
from matplotlib import font_manager
print(any("CJK" in font.name for font in font_manager.fontManager.ttflist))
"""


def name_of(value):
    return getattr(value, "name", value)


def run(kernel, source):
    """The outputs of one cell, which may neither fail nor warn. A missing glyph is a warning."""
    messages = []
    reply = kernel.execute_interactive(source, output_hook=messages.append, timeout=300)["content"]
    assert reply["status"] == "ok", "\n".join(reply["traceback"])
    outputs = [message["content"] for message in messages]
    assert [output["text"] for output in outputs if output.get("name") == "stderr"] == []
    return outputs


def printed(outputs):
    return "".join(output.get("text", "") for output in outputs)


def start_kernel():
    manager, client = start_new_kernel(kernel_name="python3", env=os.environ | {"OPENBLAS_NUM_THREADS": "1"})
    yield client
    client.stop_channels()
    manager.shutdown_kernel(now=True)


kernel = pytest.fixture(start_kernel, scope="module", name="kernel")
bare_kernel = pytest.fixture(start_kernel, scope="module", name="bare_kernel")


def run_notebook(kernel, exercise, lang, folder, skip=()):
    for name, file in exercise.supplied.items():
        shutil.copy(file, folder / name)
    run(kernel, RESET.format(folder=str(folder)))
    run(kernel, "%reset -f")
    outputs = {}
    for cell in render_notebook(exercise, lang).cells:
        if cell.id == "how-to-check":
            # Only the graded names count as filled in: an experiment may not lean on a helper of ours.
            reference = exercise.reference.read_text(encoding="utf-8")
            run(kernel, f"solved = {{}}\nexec({reference!r}, solved)")
            run(kernel, f"globals().update({{name: solved[name] for name in {list(exercise.names)}}})")
        if cell.cell_type == "code" and cell.id not in skip:
            outputs[cell.id] = run(kernel, cell.source.replace("globals())", "globals(), strict=True)"))
    assert any("image/png" in output.get("data", {}) for output in outputs["experiment"])


@pytest.mark.parametrize(("exercise", "lang"), list(zip(EXERCISES, cycle(LANGUAGES))), ids=name_of)
def test_the_notebook_runs(kernel, exercise, lang, tmp_path):
    (tmp_path / "selfcheck.zip").write_bytes(selfcheck_zip([exercise], lang))
    run_notebook(kernel, exercise, lang, tmp_path)
    if printed(run(kernel, HAS_CHINESE_FONT)) == "True\n":
        family = printed(run(kernel, "import matplotlib; print(matplotlib.rcParams['font.family'])"))
        assert ("sans-serif" in family) == (lang == "en")


@pytest.mark.parametrize(("exercise", "lang"), list(zip(EXERCISES[::4], cycle(LANGUAGES[1:]))), ids=name_of)
def test_the_experiment_needs_no_chinese_font(bare_kernel, exercise, lang, tmp_path):
    run(bare_kernel, ONLY_MATPLOTLIBS_FONTS)
    run_notebook(bare_kernel, exercise, lang, tmp_path, skip=["check"])


def test_a_missing_glyph_would_be_noticed(bare_kernel):
    run(bare_kernel, ONLY_MATPLOTLIBS_FONTS)
    with pytest.raises(AssertionError, match="Glyph"):
        run(bare_kernel, "import matplotlib.pyplot as plt\nplt.title('误差')\nplt.show()")
