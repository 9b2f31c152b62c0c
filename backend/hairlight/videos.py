"""Videos as upright RGB frames, in and out, through PyAV."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer, OutputContainer
from av.video.reformatter import ColorRange, Colorspace
from numpy.typing import NDArray
from tqdm import tqdm

from .core.errors import HairlightError
from .core.files import explained, refuse_overwrite, replacing
from .photos import Photo

CODECS = {".mp4": "libx264", ".mov": "libx264", ".mkv": "libx264", ".webm": "libvpx-vp9"}
# Not all that FFmpeg knows: a playlist under a video's name would have it open other files and addresses.
CONTAINERS = "mov,mp4,matroska,webm,avi,mpeg,mpegts,mxf"
QUALITY = "16"
TICK = Fraction(1, 90_000)
BT709 = 1  # FFmpeg's number for these primaries, transfer and matrix

Change = Callable[[Iterator[Photo]], Iterable[NDArray[np.uint8]]]


def read_video(path: Path) -> Iterator[Photo]:
    with _opened(path) as source:
        yield from (_photo(frame, path) for frame in _frames(source, path))


def transform_video(path: Path, output: Path, change: Change, keeps_sound: bool = True) -> int:
    """Writes the RGB or gray picture that `change` yields for each frame, at that frame's time. Returns how many.

    `change` may read ahead. The sound is copied, or encoded again if the output cannot hold it.
    """
    if output.suffix.lower() not in CODECS:
        raise HairlightError(f"Cannot write {output}: a video's name ends in one of {', '.join(CODECS)}.")
    refuse_overwrite([output], [path])
    times: list[Fraction] = []

    def photos(source: InputContainer) -> Iterator[Photo]:
        for frame in _frames(source, path):
            time = None if frame.pts is None else frame.pts * _fraction(frame.time_base)
            # Old containers leave times out, or give them in the order of decoding.
            is_usable = time is not None and (not times or time > times[-1])
            times.append(time if time is not None and is_usable else times[-1] + 1 / rate if times else Fraction(0))
            yield _photo(frame, path)

    with _opened(path) as source, _opened(path) as sound, replacing(output) as partial:
        original = source.streams.video[0]
        rate = _fraction(original.guessed_rate) or Fraction(25)
        try:
            with partial.open("wb") as file, av.open(file, "w") as target:
                stream = target.add_stream(CODECS[output.suffix.lower()], rate, {"crf": QUALITY})
                assert isinstance(stream, av.VideoStream)
                stream.time_base = stream.codec_context.time_base = TICK
                packets = _sound(sound, target) if keeps_sound and sound.streams.audio else iter(())
                for index, pixels in enumerate(change(photos(source))):
                    if index == 0:
                        _describe(stream, pixels, _fraction(original.sample_aspect_ratio))
                    target.mux(stream.encode(_frame(pixels, stream, times[index])))
                    for packet in packets:
                        is_ahead = (packet.pts or 0) * _fraction(packet.time_base) > times[index]
                        target.mux(packet)
                        if is_ahead:
                            break
                target.mux([*stream.encode(), *packets])
        except av.FFmpegError as error:
            raise HairlightError(f"Cannot write {output}: {str(error.strerror).lower()}.") from error
    return len(times)


@contextmanager
def _opened(path: Path) -> Iterator[InputContainer]:
    with explained("read", path):
        file = path.open("rb")
    with file:
        try:
            source = av.open(file, "r", options={"format_whitelist": CONTAINERS})
        except (av.FFmpegError, OSError) as error:
            raise HairlightError(f"Cannot read {path}: it is damaged, or is not a video.") from error
        with source:
            if not source.streams.video:
                raise HairlightError(f"Cannot read {path}: it has no picture.")
            yield source


def _frames(source: InputContainer, path: Path) -> Iterator[av.VideoFrame]:
    stream, frame = source.streams.video[0], None
    try:
        frames = tqdm(source.decode(stream), path.name, stream.frames or None, False, unit=" frames", disable=None)
        for frame in frames:
            yield frame
    except av.FFmpegError as error:
        raise HairlightError(f"Cannot read {path}: it is cut short or damaged.") from error
    if frame is None:
        raise HairlightError(f"Cannot read {path}: it has no frames.")


def _fraction(ratio: av.AVRational) -> Fraction:
    """0 if it is unknown."""
    return Fraction(ratio.numerator, ratio.denominator) if ratio else Fraction(0)


def _photo(frame: av.VideoFrame, path: Path) -> Photo:
    upright = np.rot90(frame.to_ndarray(format="rgb24"), round(frame.rotation / 90))
    return Photo(np.ascontiguousarray(upright, np.uint8), None, path.name)


def _describe(stream: av.VideoStream, pixels: NDArray[np.uint8], pixel_shape: Fraction) -> None:
    codec = stream.codec_context
    codec.height, codec.width = pixels.shape[:2]
    codec.pix_fmt = "yuv444p" if codec.width % 2 or codec.height % 2 else "yuv420p"
    codec.colorspace = codec.color_primaries = codec.color_trc = BT709
    codec.color_range = ColorRange.MPEG
    codec.sample_aspect_ratio = pixel_shape or Fraction(1)


def _frame(pixels: NDArray[np.uint8], stream: av.VideoStream, time: Fraction) -> av.VideoFrame:
    codec = stream.codec_context
    rgb = np.dstack([pixels] * 3) if pixels.ndim == 2 else np.ascontiguousarray(pixels)
    frame = av.VideoFrame.from_ndarray(rgb, "rgb24").reformat(
        codec.width, codec.height, codec.pix_fmt, dst_colorspace=Colorspace.ITU709, dst_color_range=ColorRange.MPEG
    )
    frame.time_base, frame.pts = TICK, round(time / TICK)
    return frame


def _sound(source: InputContainer, target: OutputContainer) -> Iterator[av.Packet]:
    """Adds the first track to `target` at once, and gives its packets as they are asked for."""
    track = source.streams.audio[0]
    is_copied = track.codec_context.codec.canonical_name in target.supported_codecs
    stream = target.add_stream_from_template(track) if is_copied else target.add_stream("libopus", 48_000)

    def packets() -> Iterator[av.Packet]:
        if is_copied:
            for packet in source.demux(track):
                if packet.size:
                    packet.stream = stream
                    yield packet
        else:
            for frame in source.decode(track):
                yield from stream.encode(frame)
            yield from stream.encode()

    return packets()
