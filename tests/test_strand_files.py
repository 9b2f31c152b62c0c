import struct
import tracemalloc
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import strand_writers as write
from hypothesis import given, settings
from hypothesis import strategies as st

from hairlight.core.errors import HairlightError
from hairlight.core.strand_files import read_strands
from hairlight.core.strands import MAX_POINTS, Strands

pytestmark = pytest.mark.filterwarnings("error")
seeded = settings(derandomize=True, deadline=None, max_examples=40, database=None)

SMALL = Strands(np.arange(27, dtype=np.float32).reshape(9, 3) / 4, np.array([2, 4, 3], np.int32))
VERTICES = write.vertex_columns(SMALL)
WRITERS = {
    "yuksel.hair": write.yuksel,
    "colored.HAIR": partial(write.yuksel, extras=True),
    "mono.hair": write.monohair,
    "髪 usc.Data": write.usc,
    **{
        f"{writer.__name__} {encoding}.ply": partial(writer, encoding=encoding)
        for writer in (write.strand_ply, write.edge_ply)
        for encoding in write.PLY_ENCODINGS
    },
}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("strands")

    def read(name, content):
        (folder / name).write_bytes(content)
        return read_strands(folder / name)

    return read


@st.composite
def grooms(draw, fewest_points=1):
    counts = np.array([*draw(st.lists(st.integers(fewest_points, 9), max_size=8)), 2], np.int32)
    random = np.random.default_rng(draw(st.integers(0, 1000)))
    points = random.normal(size=(counts.sum(), 3)) * 10 ** draw(st.integers(-6, 6))
    return Strands(points.astype(np.float32), random.permutation(counts))


def curves(strands):
    assert (strands.points.dtype, strands.counts.dtype) == (np.float32, np.int32)
    assert strands.points.shape == (strands.counts.sum(), 3)
    return [curve.tolist() for curve in np.split(strands.points, strands.starts[1:])]


def assert_one_sentence(error, name):
    message = str(error)
    assert name in message and message.endswith(".") and "\n" not in message


@pytest.mark.parametrize("name", WRITERS)
@seeded
@given(strands=grooms())
def test_round_trip_keeps_the_drawable_strands(read, name, strands):
    found = read(name, WRITERS[name](strands))
    assert curves(found) == [curve for curve in curves(strands) if len(curve) > 1]
    assert found.radii is None


def test_yuksel_default_segments(read):
    groom = write.scalp_groom(count=5)
    assert curves(read("a.hair", write.yuksel(groom, segments=False))) == curves(groom)


@pytest.mark.parametrize("name", [name for name in WRITERS if "mono" not in name and "usc" not in name])
def test_radii(read, name):
    radii = np.linspace(1, 0, 9, dtype=np.float32)
    assert read(name, WRITERS[name](replace(SMALL, radii=radii))).radii.tolist() == radii.tolist()


@pytest.mark.parametrize("radius", [0, -1, np.nan, np.inf])
def test_useless_radii_are_left_to_the_default(read, radius):
    assert read("a.hair", write.yuksel(replace(SMALL, radii=np.full(9, radius, np.float32)))).radii is None


@pytest.mark.parametrize("name", WRITERS)
def test_a_strand_with_a_nan_is_dropped(read, name):
    points = SMALL.points.copy()
    points[3, 1] = np.nan
    assert read(name, WRITERS[name](replace(SMALL, points=points))).counts.tolist() == [2, 3]


@pytest.mark.parametrize("encoding", write.PLY_ENCODINGS)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_ply_with_doubles_and_extras_in_any_order(read, encoding, newline):
    x, y, z = write.vertex_columns(SMALL, "f8").values()
    elements = {
        "face": {"vertex_indices": np.ones((2, 3), "i4")},
        "strand": {"id": np.arange(3, dtype="i4"), "nsegs": SMALL.counts - 1},
        "vertex": {"red": np.full(9, 10, "u1"), "z": z, "weights": np.ones((9, 2), "f4"), "y": y, "x": x},
        "nothing": {"at_all": np.zeros(0, "f4")},
        "camera": {"focal": np.ones(1, "f4")},
    }
    assert curves(read("a.ply", write.ply(elements, encoding, newline))) == curves(SMALL)


def test_ascii_ply_as_an_editor_saves_it(read):
    content = b"\xef\xbb\xbf" + write.edge_ply(SMALL).replace(b" ", b" \t").replace(b"\n", b" \n\n").rstrip()
    assert curves(read("a.ply", content)) == curves(SMALL)


@seeded
@given(strands=grooms(fewest_points=2), seed=st.integers(0, 1000))
def test_edges_chain_whatever_the_order_of_the_rows(read, strands, seed):
    random = np.random.default_rng(seed)
    order = random.permutation(len(strands.points))
    vertices = {axis: values[order] for axis, values in write.vertex_columns(strands).items()}
    edges = random.permutation(np.argsort(order)[write.edges_of(strands)])
    found = read("a.ply", write.ply({"vertex": vertices, "edge": write.edge_columns(edges)}))
    assert sorted(curves(found)) == sorted(curves(strands))

    found = read("a.ply", write.ply({"vertex": vertices, "edge": write.edge_columns(random.permuted(edges, axis=1))}))
    assert sorted(min(c, c[::-1]) for c in curves(found)) == sorted(min(c, c[::-1]) for c in curves(strands))


def test_a_cloud_is_strands_only_if_it_jumps_every_hundred_points(read):
    def cloud(strands):
        return write.ply({"vertex": write.vertex_columns(strands)}, "binary_little_endian")

    groom = write.scalp_groom(count=20, points=100)
    assert curves(read("a.ply", cloud(groom))) == curves(groom)
    scattered = replace(groom, points=np.random.default_rng(0).permutation(groom.points))
    for other in (scattered, write.scalp_groom(count=20, points=50), write.scalp_groom(count=20, points=200)):
        with pytest.raises(HairlightError, match="point cloud"):
            read("a.ply", cloud(other))


def with_edges(*edges):
    return write.ply({"vertex": VERTICES, "edge": write.edge_columns(edges)})


def yuksel_header(*numbers):
    return struct.pack("<4s4I108x", b"HAIR", *numbers)


BAD_FILES = [
    ("a.obj", b"v 0 0 0", "ends in one of .hair, .data, .ply"),
    ("a.hair", b"", "empty"),
    ("a.hair", b"some text that is not hair", "neither a Yuksel nor a MonoHair"),
    ("a.hair", yuksel_header(1, 2, 1, 1) + bytes(2), "no points"),
    ("a.hair", yuksel_header(0, 0, 2, 2**32 - 1), "no strand"),
    ("a.hair", yuksel_header(2, 3, 2, 1) + bytes(36), "add up to 4 points, but its header says 3"),
    ("a.hair", yuksel_header(1, MAX_POINTS + 1, 2, MAX_POINTS), "limit is 50,000,000"),
    ("a.hair", yuksel_header(MAX_POINTS // 2, MAX_POINTS, 2, 1), "cut short"),
    ("a.hair", yuksel_header(MAX_POINTS, 0, 3, 0), "cut short"),
    ("a.hair", struct.pack("<2IH24x", 1, 2, 3), "add up to 3"),
    ("a.data", struct.pack("<2i12x", 1, 1), "no strand"),
    ("a.data", struct.pack("<2i12x", 2**31 - 1, 1), "not a USC-HairSalon"),
    ("a.data", struct.pack("<2i24x", 1, -2), "not a USC-HairSalon"),
    ("a.ply", b"solid cube", "not a PLY"),
    ("a.ply", b"ply\nformat ascii 1.0\n", "header has no end"),
    ("a.ply", write.edge_ply(SMALL).replace(b"vertex 9", b"vertex -9"), "line 4 of its header, 'element vertex -9'"),
    ("a.ply", write.edge_ply(SMALL).replace(b"vertex 9", b"vertex 9000000000"), "limit is"),
    ("a.ply", write.edge_ply(SMALL).replace(b"edge 6", b"edge 6000000000"), "cut short"),
    ("a.ply", write.edge_ply(SMALL).replace(b"edge 6", b"edge 5"), "more rows"),
    ("a.ply", write.edge_ply(SMALL).replace(b"0.25", b"0,25"), "'vertex' rows"),
    ("a.ply", write.edge_ply(SMALL).replace(b"float z", b"float w"), "x, y and z"),
    ("a.ply", write.ply({"vertex": VERTICES, "face": {"vertex_indices": np.ones((1, 3), "i4")}}), "mesh"),
    ("a.ply", write.ply({"vertex": VERTICES}), "point cloud"),
    ("a.ply", write.ply({"vertex": VERTICES, "strand": {"nsegs": SMALL.counts}}), "add up to 12"),
    ("a.ply", write.ply({"vertex": VERTICES, "strand": {"nsegs": np.array([-2, 9], "i4")}}), "nsegs is -2"),
    ("a.ply", with_edges((0, 1), (1, 9)), "vertex is 9"),
    ("a.ply", with_edges((0, 1), (1, 2), (1, 3)), "branch"),
    ("a.ply", with_edges((0, 1), (1, 2), (2, 0), (4, 5)), "loops"),
    ("a.ply", with_edges((3, 3)), "loops"),
]


@pytest.mark.parametrize(("name", "content", "cause"), BAD_FILES, ids=[cause for *_, cause in BAD_FILES])
def test_a_bad_file_is_refused_without_allocating_what_it_claims(read, name, content, cause):
    tracemalloc.start()
    try:
        with pytest.raises(HairlightError, match=cause) as caught:
            read(name, content)
        assert tracemalloc.get_traced_memory()[1] < 5_000_000
    finally:
        tracemalloc.stop()
    assert_one_sentence(caught.value, name)


def test_paths_that_cannot_be_read(tmp_path, monkeypatch):
    with pytest.raises(HairlightError, match=r"gone\.hair: .*file"):
        read_strands(tmp_path / "gone.hair")
    with pytest.raises(HairlightError, match="is a folder"):
        read_strands(tmp_path)

    def deny(*_):
        raise PermissionError(13, "Permission denied")

    (tmp_path / "locked.hair").write_bytes(write.yuksel(SMALL))
    monkeypatch.setattr(Path, "open", deny)
    with pytest.raises(HairlightError, match=r"locked\.hair: permission denied"):
        read_strands(tmp_path / "locked.hair")


@pytest.mark.parametrize("name", WRITERS)
def test_every_truncation_is_refused(read, name):
    content = WRITERS[name](SMALL)
    # A text file may lack its last newline.
    for size in range(len(content) - ("ascii" in name)):
        with pytest.raises(HairlightError) as caught:
            read(name, content[:size])
        assert_one_sentence(caught.value, name)


@pytest.mark.parametrize("name", WRITERS)
@settings(seeded, max_examples=100)
@given(seed=st.integers(0, 2**32))
def test_corruption_gives_an_error_or_valid_strands(read, name, seed):
    random = np.random.default_rng(seed)
    content = bytearray(WRITERS[name](replace(SMALL, radii=np.ones(9, np.float32))))
    for position in random.integers(len(content), size=random.integers(1, 4)):
        content[position] = random.choice([*b"\0\xff\x7f\n -.e09", random.integers(256)])
    try:
        found = read(name, content)
    except HairlightError as error:
        assert_one_sentence(error, name)
    else:
        assert min(map(len, curves(found))) >= 2 and np.isfinite(found.points).all()
        assert found.radii is None or (found.radii.shape == (len(found.points),) and np.isfinite(found.radii).all())
