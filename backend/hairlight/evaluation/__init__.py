"""Measures the models as people use them. See docs/models.md."""

# The modules are only named, since the command line lists the models.
MODELS = {"renderer": "rendering", "painter": "painting", "segmenter": "segmenting", "recognizer": "recognizing"}
GROWN_GROOMS = 14  # two of each of the seven styles
SAMPLES = 64
