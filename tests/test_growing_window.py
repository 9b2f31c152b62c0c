"""Add > Hairlight in a real Blender window, where the operators do not wait for the backend."""

import numpy as np
import test_window

pytestmark = test_window.pytestmark[0]  # this Blender opens no file
FIGURE = ["Beard", "Brows", "Eye.L", "Eye.R", "Head", "Lashes"]


def test_add_redo_undo_and_comb(addon_zip, program, tmp_path):
    facts, shots = test_window.run_in_window("grow.py", tmp_path, addon_zip, program)

    assert facts["at once"][:2] == [["Beard", "Head"], 0], "Blender goes on while the backend starts"
    assert facts["first"][0] == facts["redone"][0] == FIGURE
    assert facts["first"][1] > 0 and facts["redone"][1] > 0 and facts["first"] != facts["redone"]
    assert facts["undone"][0] == []
    assert facts["done again"] == facts["without hair"] == facts["redone"]
    assert facts["with hair"][0] == sorted([*FIGURE, "Hair"])
    assert (np.abs(shots["hair"] - shots["beard"]).max(axis=2) > 40).sum() > 2000
    assert facts["combed"][1] == facts["redone"][1] and facts["combed"] != facts["redone"]
    assert facts["refused"][0] == [*FIGURE, "Torus"]
