"""From a new reference photo to a new picture.

The photo has 12 megapixels. The time covers reading its file, finding its hair, encoding the look, and rendering a
drawn groom at 512 x 512 in that look, with the networks loaded on the CPU. Each round has another photo, so no look is
met twice. Pillow decodes a JPEG file at half size; it decodes the other formats whole.
"""

from collections.abc import Callable
from pathlib import Path

import inputs
from figures import milliseconds, report, run, skip
from PIL import Image
from serving import connected

from hairlight import api
from hairlight.core.look import Look
from hairlight.core.protocol import Encode, Encoded, Layer, Render
from hairlight.core.style import Style

SUITE = "speed"
SIZES = [(3000 + 16 * step, 4000 - 20 * step) for step in range(4)]  # the first warms up


def main() -> None:
    shot, series = api.shoot(inputs.strands(10_000), (512, 512), 140), {}
    for name, suffix in (("JPEG", ".jpg"), ("PNG", ".png"), ("WebP", ".webp")):
        series[name] = [inputs.photo(*size, suffix) for size in SIZES]
    if phones := [path for path in inputs.given("portrait") if path.suffix.lower() == ".heic"]:
        series["HEIC, one photo in all rounds"] = phones[:1] * len(SIZES)
    else:
        skip("HEIC, which needs a .heic file from --portrait.")

    def each(paths: list[Path], work: Callable[[Path], object], backend: int | None = None) -> float:
        remaining = iter(paths)
        return milliseconds(lambda: work(next(remaining)), len(paths) - 1, backend=backend) / 1000

    def directly(path: Path) -> None:
        api.render(shot, api.look_from_photo(path, "cpu"), device="cpu")

    for name, paths in series.items():
        decoding = "Pillow's full decoding alone", each(paths, lambda path: Image.open(path).load())
        report(f"{name}, Python API", each(paths, directly), "s", decoding, at_most=0.5)

    with connected() as (client, pid):

        def by_socket(path: Path) -> None:
            reply = client.call(Encode(path.name, path.read_bytes()))
            assert isinstance(reply, Encoded)
            style = Style.of(Look.from_json(reply.look))
            client.call(Render([Layer(frame, style) for frame, _ in shot.frames]))

        report("JPEG, socket", each(series["JPEG"], by_socket, pid), "s", at_most=0.5)


if __name__ == "__main__":
    run(main)
