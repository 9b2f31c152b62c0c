"""The choices of the photo tools. The command line reads them before numpy loads."""

PARTS = ("hair", "beard", "both")
METHODS = ("network", "table")  # of recoloring; the first is the default
