"""Answers the requests about looks and frames."""

from ..core import __version__
from ..core.protocol import Encode, Encoded, Hello, Picture, Render, RenderingReply, RenderingRequest, Welcome
from ..device import describe
from ..engine import Engine


def answer(engine: Engine, request: RenderingRequest) -> RenderingReply:
    match request:
        case Hello():
            return Welcome(__version__, describe(engine.device), engine.renderer.weights)
        case Encode(name, photo, region):
            look, thumbnail = engine.encode(photo, name, region)
            return Encoded(look.to_json(), thumbnail)
        case Render(layers, stage):
            box, pixels = engine.render([(layer.frame, layer.style) for layer in layers], stage)
            return Picture(pixels, (box.left, box.top))
