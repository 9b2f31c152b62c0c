import base64
import struct
import zlib
from io import BytesIO
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import ExifTags, Image

from hairlight.core.errors import HairlightError
from hairlight.photos import open_photo

pytestmark = pytest.mark.filterwarnings("error")

ROWS, COLUMNS = np.mgrid[:48, :64]
RGB = np.dstack([40 + 3 * COLUMNS, 60 + 3 * ROWS, 190 - COLUMNS - ROWS]).astype(np.uint8)
GRAY = RGB[..., 0]
ALPHA = (255 - 4 * ROWS).astype(np.uint8)
LINEAR = ((RGB / 255 + 0.055) / 1.055) ** 2.4

# The D50 XYZ of red, green and blue.
SRGB = [[0.4361, 0.2225, 0.0139], [0.3851, 0.7169, 0.0971], [0.1431, 0.0606, 0.7141]]
ADOBE = [[0.6097, 0.3111, 0.0195], [0.2053, 0.6257, 0.0609], [0.1492, 0.0632, 0.7446]]
P3 = [[0.5151, 0.2412, -0.0011], [0.2920, 0.6922, 0.0419], [0.1571, 0.0666, 0.7841]]
PROPHOTO = [[0.7977, 0.2880, 0], [0.1352, 0.7119, 0], [0.0313, 0.0001, 0.8249]]

# 64 x 32, blue on the left and orange on the right, to be shown a quarter turn clockwise.
HEIC = base64.b64decode(
    "AAAAHGZ0eXBoZWljAAAAAG1pZjFoZWljbWlhZgAAAchtZXRhAAAAAAAAACFoZGxyAAAAAAAAAABwaWN0AAAAAAAAAAAAAAAAAAAAADRpbG9jAAAA"
    "AERAAAIAAQAAAAAB7AABAAAAAAAAAJsAAgAAAAAChwABAAAAAAAAACQAAAA4aWluZgAAAAAAAgAAABVpbmZlAgAAAAABAABodmMxAAAAABVpbmZl"
    "AgAAAQACAABFeGlmAAAAAA5waXRtAAAAAAABAAABB2lwcnAAAADmaXBjbwAAAHZodmNDAQNwAAAAkAAAAAAAHvAA/P34+AAADwNgAAEAGEABDAH/"
    "/wNwAAADAJAAAAMAAAMAHroCQGEAAQAqQgEBA3AAAAMAkAAAAwAAAwAeoCCBBZbq5Ka5uAhoMCAAAAMDIAAAAwAhYgABAAZEAcFzwIkAAAATY29s"
    "cm5jbHgAAQANAAaAAAAAFGlzcGUAAAAAAAAAQAAAAEAAAAAoY2xhcAAAAEAAAAABAAAAIAAAAAEAAAAAAAAAAv///+AAAAACAAAAEHBpeGkAAAAA"
    "AwgICAAAAAlpcm90AwAAABlpcG1hAAAAAAAAAAEAAQaBAgMFhIYAAAAaaXJlZgAAAAAAAAAOY2RzYwACAAEAAQAAAMdtZGF0AAAAlygBrw7gV4YD"
    "k6/5T+Pe/yJo//3kgMDj/vxV//943i3/mR4sV/Z3tYNSQLc4qX7RGKZGHKPJPdbko2JQo2rtt4D3G5inhLA8NsX2lYc2ZW2ht8rj3sE54AFjO0zM"
    "N0glMXStmwQ1Y8IM2E7AMcdknQKlvvk7byn6tULB6bGXdXmJzOQSn03K5Jn9/RJG+XGvqsstJ1C44cAAAAAGRXhpZgAATU0AKgAAAAgAAQESAAMA"
    "AAABAAYAAAAAAAA="
)


def saved(pixels, format="PNG", **options):
    file = BytesIO()
    options |= {} if format == "TIFF" else {"quality": 100}
    (pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)).save(file, format, **options)
    return file.getvalue()


def png(size, depth, color_type, rows, extra=()):
    """Pillow writes neither 16-bit color nor a size that it does not hold."""
    header = struct.pack(">2I2B3x", *size, depth, color_type)
    chunks = [b"IHDR" + header, *extra, b"IDAT" + zlib.compress(b"".join(b"\0" + row for row in rows)), b"IEND"]
    framed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def png16(pixels, color_type, extra=()):
    return png((64, 48), 16, color_type, [(row * 257.0).round().astype(">u2").tobytes() for row in pixels], extra)


def tiff16(pixels):
    tags = {256: 64, 257: 48, 258: 16, 262: 2, 273: 200, 277: 3, 279: 2 * pixels.size}
    header = struct.pack("<2sHIH", b"II", 42, 8, len(tags))
    header += b"".join(struct.pack("<2H2I", tag, 4, 1, value) for tag, value in tags.items())
    return header.ljust(200, b"\0") + (pixels.astype("<u2") * 257).tobytes()


def fixed(numbers):
    return np.round(np.ravel(numbers) * 65536).astype(">i4").tobytes()


def profile(space, tags, kind=b"mntr"):
    """A minimal ICC version 2 profile."""
    start, table, body = 132 + 12 * len(tags), b"", b""
    for name, content in tags.items():
        table += struct.pack(">4s2I", name, start + len(body), len(content))
        body += content
    header = struct.pack(">I4xI4s4s4s12x4s28x", start + len(body), 0x2100000, kind, space, b"XYZ ", b"acsp")
    return (header + fixed([0.9642, 1, 0.8249])).ljust(128, b"\0") + struct.pack(">I", len(tags)) + table + body


def curve(gamma):
    return struct.pack(">4s4xIH2x", b"curv", 1, round(gamma * 256))


def rgb_profile(primaries, gamma):
    tags = {b"%cXYZ" % c: b"XYZ " + bytes(4) + fixed(xyz) for c, xyz in zip(b"rgb", primaries, strict=True)}
    return profile(b"RGB ", tags | {b"%cTRC" % c: curve(gamma) for c in b"rgb"})


def encoded(linear, gamma):
    return np.round(255 * linear ** (1 / gamma)).astype(np.uint8)


def assert_shows(photo, expected, tolerance=0, alpha=None):
    expected = np.dstack([expected] * 3) if expected.ndim == 2 else expected
    assert photo.rgb.dtype == np.uint8 and photo.rgb.shape == expected.shape
    assert np.abs(photo.rgb.astype(int) - expected).max() <= tolerance
    np.testing.assert_array_equal(photo.alpha, alpha)


FORMATS = {"PNG": 0, "TIFF": 0, "BMP": 0, "TGA": 0, "JPEG": 6, "MPO": 6, "WEBP": 8, "AVIF": 8}


@pytest.mark.parametrize("format", FORMATS)
def test_formats_open_whatever_the_name(tmp_path, format):
    options = {"save_all": True, "append_images": [Image.new("RGB", (8, 8))]} if format == "MPO" else {}
    path = tmp_path / "髪 прическа شعر.jpg"
    path.write_bytes(saved(RGB, format, **options))
    assert_shows(open_photo(path), RGB, FORMATS[format])
    assert open_photo(path).name == path.name
    assert open_photo(path.read_bytes(), "packed").name == "packed"


@pytest.mark.parametrize("format", ["JPEG", "PNG", "TIFF", "WEBP", "AVIF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_orientation(format, orientation):
    turned = RGB.swapaxes(0, 1) if orientation > 4 else RGB
    stored = np.flip(turned, [(), 1, (0, 1), 0, (), 0, (0, 1), 1][orientation - 1])
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    content = saved(stored, format, exif=exif)
    assert_shows(open_photo(content), RGB, FORMATS[format])
    assert_shows(open_photo(content, longest=32), np.array(Image.fromarray(RGB).reduce(2)), 10)


def test_heic_is_turned_once():
    photo = open_photo(HEIC)
    assert photo.rgb.shape == (64, 32, 3)
    np.testing.assert_allclose(photo.rgb[[8, 56], 16], [(40, 60, 160), (200, 120, 60)], atol=4)


def test_gray_of_any_depth():
    deep = GRAY.astype(np.uint16) * 257
    tiffs = [saved(pixels, "TIFF") for pixels in (deep, deep.astype(">u2"), GRAY / np.float32(255))]
    for content in (saved(GRAY), saved(deep), saved(deep, "PPM"), *tiffs):
        assert_shows(open_photo(content), GRAY)
    assert_shows(open_photo(saved(GRAY > 99)), (GRAY > 99) * 255)


def test_16_bit_color():
    assert_shows(open_photo(png16(RGB, 2)), RGB)
    assert_shows(open_photo(tiff16(RGB)), RGB)


def test_alpha():
    for format in ("PNG", "TIFF"):
        assert_shows(open_photo(saved(np.dstack([RGB, ALPHA]), format)), RGB, alpha=ALPHA)
        assert_shows(open_photo(saved(np.dstack([GRAY, ALPHA]), format)), GRAY, alpha=ALPHA)
    assert_shows(open_photo(png16(np.dstack([RGB, ALPHA]), 6)), RGB, alpha=ALPHA)
    assert_shows(open_photo(saved(np.dstack([RGB, np.full_like(ALPHA, 255)]))), RGB)


def test_one_transparent_color():
    shown = GRAY != 40
    for content in (
        saved(Image.fromarray(GRAY).convert("P"), transparency=40),
        saved(GRAY, transparency=40),
        saved(GRAY.astype(np.uint16) * 257, transparency=40 * 257),
        saved(np.dstack([GRAY] * 3), transparency=(40, 40, 40)),
    ):
        assert_shows(open_photo(content), GRAY * shown, alpha=255 * shown)


@pytest.mark.parametrize("longest", [None, 40, 9])
def test_hidden_colors_do_not_bleed(longest):
    pixels = np.where((COLUMNS > 30)[..., None], (200, 100, 50, 255), (0, 255, 0, 0)).astype(np.uint8)
    photo = open_photo(saved(pixels), longest=longest)
    assert np.abs(photo.rgb[photo.alpha > 64].astype(int) - (200, 100, 50)).max() <= 12
    assert not photo.rgb[photo.alpha == 0].any()


@pytest.mark.parametrize(("primaries", "gamma"), [(ADOBE, 2.2), (P3, 2.2), (PROPHOTO, 1.8)])
@pytest.mark.parametrize("format", ["PNG", "TIFF", "JPEG", "WEBP", "AVIF"])
def test_wide_gamuts_become_srgb(primaries, gamma, format):
    wide = encoded(LINEAR @ SRGB @ np.linalg.inv(primaries), gamma)
    photo = open_photo(saved(wide, format, icc_profile=rgb_profile(primaries, gamma)))
    assert np.abs(photo.rgb.astype(int) - RGB).mean() < 1.5 < np.abs(wide.astype(int) - RGB).mean()


def test_profiles_keep_alpha_and_apply_to_gray():
    wide = np.dstack([encoded(LINEAR @ SRGB @ np.linalg.inv(P3), 2.2), ALPHA])
    assert_shows(open_photo(saved(wide, icc_profile=rgb_profile(P3, 2.2))), RGB, 3, ALPHA)
    gray, icc = encoded(LINEAR[..., 0], 1.8), profile(b"GRAY", {b"kTRC": curve(1.8)})
    assert_shows(open_photo(saved(gray, icc_profile=icc)), GRAY, 1)
    assert_shows(open_photo(saved(gray, icc_profile=rgb_profile(SRGB, 1.8))), GRAY, 1)
    assert_shows(open_photo(saved(gray.astype(np.uint16) * 257, icc_profile=icc)), GRAY, 1)
    chunk = b"iCCPgray\0\0" + zlib.compress(icc)
    assert_shows(open_photo(png16(np.dstack([gray, ALPHA]), 4, [chunk])), GRAY, 1, ALPHA)


@pytest.mark.parametrize("format", ["JPEG", "TIFF"])
def test_cmyk(format):
    def inks(pixels, **options):
        return open_photo(saved(Image.fromarray(pixels).convert("CMYK"), format, **options))

    assert_shows(inks(RGB), RGB, 3)
    # A press whose inks take away linear light.
    corners = [(1 - np.array(cmy)) * (1 - k) @ SRGB for *cmy, k in product((0, 1), repeat=4)]
    table = np.concatenate([[0, 65535] * 4, np.ravel(corners) * 32768, [0, 65535] * 3]).astype(">u2")
    lut = struct.pack(">4s4x3Bx36s2H", b"mft2", 4, 3, 2, fixed(np.eye(3)), 2, 2) + table.tobytes()
    photo = inks(encoded(LINEAR, 1), icc_profile=profile(b"CMYK", {b"A2B0": lut}, b"prtr"))
    # Linear inks are too coarse for the darks.
    assert np.abs(photo.rgb.astype(int) - RGB)[RGB > 110].max() <= 4


def test_bad_metadata_is_ignored():
    for icc in (b"junk", rgb_profile(P3, 2.2)[:150], profile(b"GRAY", {b"kTRC": curve(1)})):
        assert_shows(open_photo(saved(RGB, icc_profile=icc)), RGB)
    for format, exif in product(("PNG", "JPEG"), (b"Exif\0\0junk", b"Exif\0\0II*\0\x08\0\0\0\xff\xff")):
        assert_shows(open_photo(saved(RGB, format, exif=exif)), RGB, FORMATS[format])


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(st.integers(1, 300), st.integers(1, 300), st.integers(1, 300), st.sampled_from(["JPEG", "PNG"]))
def test_longest_reduces_in_proportion_and_never_enlarges(width, height, longest, format):
    shape = open_photo(saved(Image.new("RGB", (width, height)), format), longest=longest).rgb.shape[:2]
    wanted = min(longest, max(width, height))
    assert int(0.95 * wanted) <= max(shape) <= wanted
    assert shape == pytest.approx(np.array([height, width]) * max(shape) / max(width, height), abs=1.5)


def test_100_megapixels_open_without_a_warning():
    assert open_photo(saved(Image.new("L", (10_000, 10_000), 99), "JPEG"), longest=500).rgb.shape == (500, 500, 3)


BAD_FILES = [
    (b"", "empty"),
    (b"<html>Not found</html>", "not a JPEG"),
    (saved(RGB, "EPS"), "not a JPEG"),
    (saved(RGB, "JPEG")[:-100], "cut short"),
    (saved(RGB, "TIFF", tiffinfo={ExifTags.Base.NewSubfileType: 1}), "camera raw"),
    (png((16_000, 16_000), 8, 2, []), "250 megapixels"),
    (png((100_000, 100_000), 8, 2, []), "250 megapixels"),
]


@pytest.mark.parametrize(("content", "cause"), BAD_FILES, ids=[cause for _, cause in BAD_FILES])
def test_bad_files_are_refused(content, cause):
    with pytest.raises(HairlightError, match=rf"^Cannot read her\.jpg: .*{cause}.*\.$"):
        open_photo(content, "her.jpg")


def test_bad_paths_are_refused(tmp_path):
    with pytest.raises(HairlightError, match=r"gone\.jpg: no such file"):
        open_photo(tmp_path / "gone.jpg")
    with pytest.raises(HairlightError, match=r"is a directory|permission denied"):
        open_photo(tmp_path)


@pytest.mark.parametrize("format", [*FORMATS, "HEIC"])
def test_damage_gives_an_error_or_a_photo(format):
    content = HEIC if format == "HEIC" else saved(RGB, format)
    for size in np.linspace(0, 0.8 * len(content), 20, dtype=int):
        with pytest.raises(HairlightError, match="Cannot read the photo"):
            open_photo(content[:size])
    random = np.random.default_rng(0)
    for _ in range(30):
        damaged = bytearray(content)
        damaged[random.integers(len(content))] ^= 1 << random.integers(8)
        try:
            assert open_photo(bytes(damaged), longest=64).rgb.shape[2] == 3
        except HairlightError as error:
            assert "\n" not in str(error)
