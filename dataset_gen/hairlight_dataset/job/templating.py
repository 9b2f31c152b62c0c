"""The templates of the gallery and the dataset card."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

_environment = Environment(
    loader=PackageLoader("hairlight_dataset.job"),
    autoescape=select_autoescape(),
    undefined=StrictUndefined,
    trim_blocks=True,
    keep_trailing_newline=True,
)
_environment.filters["grouped"] = "{:,}".format


def fill(template: str, **values: Any) -> str:
    return _environment.get_template(template).render(values)
