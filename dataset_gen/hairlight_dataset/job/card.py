"""The dataset card: what made the pictures, and under which terms."""

from collections import Counter

from hairlight.core import __version__

from ..engines.classes import CLASSES
from .catalog import Catalog
from .templating import fill


def card_text(catalog: Catalog) -> str:
    plan = catalog.plan
    return fill(
        "card.md",
        catalog=catalog,
        plan=plan,
        count=len(plan),
        identities=Counter(catalog.splits),
        classes=CLASSES,
        version=__version__,
    )
