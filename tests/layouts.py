"""Draws a panel with no window, for the words that it shows."""

from types import SimpleNamespace

import bpy


class Layout:
    def __init__(self):
        self.labels = []

    @property
    def text(self):
        return " ".join(self.labels)

    def __getattr__(self, name):
        assert name in bpy.types.UILayout.bl_rna.functions

        def call(*_, text="", **__):
            self.labels += [text] * bool(text)
            return self

        return call


def drawn(panel):
    system = SimpleNamespace(ui_scale=1)
    context = SimpleNamespace(
        region=SimpleNamespace(width=10_000),
        area=SimpleNamespace(regions=[]),
        preferences=SimpleNamespace(system=system),
    )
    panel.draw(holder := SimpleNamespace(layout=Layout()), context)
    return holder.layout
