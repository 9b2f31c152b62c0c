"""Photoreal hair from strands and a reference photo. The Python interface is `hairlight.api`."""

import os

# Read when PyTorch loads. Its threads would spin for long between layers, which costs several times the frame
# when Cycles or software OpenGL needs the same cores.
os.environ.setdefault("GOMP_SPINCOUNT", "20000")
