"""Plans, their files, and which sample each index stands for."""

import json
from collections import Counter, defaultdict
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hairlight.cli import main
from hairlight.core.amounts import disk_space, duration
from hairlight.core.errors import HairlightError
from hairlight_dataset import Plan, estimate, read_plan
from hairlight_dataset.job.catalog import Catalog
from hairlight_dataset.job.plan_files import KEYS, differences, plan_text, read_table
from hairlight_dataset.job.records import describe

shares = st.sampled_from([0, 0, 0.01, 0.2, 0.45])
plans = st.builds(
    Plan,
    styles=st.integers(3, 7),
    lengths=st.integers(1, 4),
    colors=st.integers(1, 3),
    views=st.integers(1, 5),
    identities=st.none() | st.integers(3, 30),
    clean_shaven=shares,
    validation=shares,
    test=shares,
    seed=st.integers(0, 2**63 - 1),
)


def all_factors(plan):
    return list(map(Catalog(plan, ()).factors, range(len(plan))))


def test_the_default_is_the_papers_grid_spread_over_twenty_people():
    samples = all_factors(Plan(validation=0.1, test=0.1))
    assert len({(each.style, each.length, each.color, each.yaw) for each in samples}) == len(samples) == 30_400
    assert sorted({each.yaw for each in samples}) == list(range(-90, 91, 10))
    assert Counter(each.split for each in samples) == {"train": 24_320, "validation": 3040, "test": 3040}
    assert set(Counter(each.identity for each in samples).values()) == {1520}
    assert len({(each.style, each.identity) for each in samples}) == 200, "each length of a style is on another person"
    assert len({(each.length, each.identity) for each in samples}) == 80, "and each person has every length"
    assert len({each.style for each in samples if each.split == "train"}) == 50
    assert {each.yaw for each in all_factors(Plan(styles=1, views=1))} == {0}


@given(plans)
def test_a_beard_keeps_its_identity_and_splits_share_none(plan):
    samples, people, splits = all_factors(plan), defaultdict(set), defaultdict(set)
    for each in samples:
        splits[each.identity].add(each.split)
    for each in samples[: plan.bearded]:
        people[each.style, each.length].add(each.identity)
    assert all(len(found) == 1 for found in (*people.values(), *splits.values()))
    assert len(set.union(*people.values())) == plan.identities
    assert len(set.union(*splits.values())) == 1 + bool(plan.validation) + bool(plan.test)
    assert all((each.color.name == "none") == (each.style == "clean-shaven") for each in samples)
    shaven = [each.sitting for each in samples[plan.bearded :]]
    assert abs(len(shaven) - plan.clean_shaven * len(plan)) <= 1 and bool(shaven) == bool(plan.clean_shaven)
    assert all(Counter(each.sitting for each in samples)[sitting] == 1 for sitting in shaven[:3] + shaven[-3:])


@given(plans, st.integers(1, 40))
@settings(max_examples=40)
def test_shards_share_out_every_sample_and_keep_sittings_whole(plan, count):
    catalog = Catalog(plan, ())
    shards = [catalog.sittings((number + 1, count)) for number in range(count)]
    parts = [part for shard in shards for part in shard]
    assert sorted(index for part in parts for index in part) == list(range(len(plan)))
    assert all(shards) or count > len(plan)
    assert len(parts) == len(catalog.sittings()) or count > len(catalog.sittings())
    assert catalog.sample(parts[0][0]).sitting == catalog.sample(parts[0][-1]).sitting


def test_a_sample_depends_on_the_seed_and_its_index_alone():
    forward, backward, other = (Catalog(Plan(seed=seed), ()) for seed in (5, 5, 6))
    indices = range(0, 30_400, 3001)
    assert [forward.sample(i) for i in indices] == [backward.sample(i) for i in reversed(indices)][::-1]
    mine, theirs = forward.sample(7), other.sample(7)
    assert mine.beard.seed != theirs.beard.seed and mine.sitting.staging != theirs.sitting.staging
    assert mine.sitting.identity != theirs.sitting.identity


def test_every_row_has_the_same_types_as_imagefolder_needs():
    def types(value):
        if isinstance(value, dict):
            return tuple((key, types(item)) for key, item in value.items())
        return frozenset(map(types, value)) if isinstance(value, list) else type(value)

    catalog = Catalog(Plan(colors=12, views=3, identities=200, clean_shaven=0.05), ())
    rows = (json.dumps(describe(catalog, index)) for index in range(0, len(catalog.plan), 25))
    assert len({types(json.loads(row)) for row in rows}) == 1


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"styles": 51}, "styles must be a whole number from 1 to 50, not 51"),
        ({"styles": "gotee"}, "the closest is goatee"),
        ({"styles": ["Van Dyke", "van_dyke"]}, "van-dyke twice"),
        ({"styles": []}, "a number or a list of names"),
        ({"views": True}, "views must be"),
        ({"size": 64.0}, "size must be"),
        ({"seed": -1}, "seed must be"),
        ({"engine": "eevee"}, "cycles or neural"),
        ({"clean_shaven": float("nan")}, "clean_shaven must be a share"),
        ({"validation": 0.5, "test": 0.5}, "nothing to train on"),
        ({"identities": 2, "validation": 0.1, "test": 0.1}, "3 splits need an identity each"),
        ({"styles": 1, "lengths": 1, "test": 0.1}, "2 splits need a beard each"),
        ({"lengths": 50, "views": 361}, "the limit is 1,000,000"),
        ({"head": 3}, "head must be a path"),
    ],
)
def test_a_bad_value_is_named(values, cause):
    with pytest.raises(HairlightError, match=cause):
        Plan(**values)


@given(
    st.sampled_from(KEYS), st.integers() | st.floats() | st.text() | st.booleans() | st.lists(st.text()) | st.dates()
)
def test_any_value_gives_a_plan_or_a_sentence(key, value):
    try:
        assert replace(plan := Plan(**{key: value})) == plan
    except HairlightError as error:
        assert "\n" not in str(error) and str(error).endswith(".")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_is_read_as_editors_save_it_and_flags_win(tmp_path, encoding, capsys):
    path = tmp_path / "my plan.toml"
    text = 'styles = ["Van Dyke", "full"]\r\nviews = 3\r\nclean-shaven = 0.2\r\nhead = "頭.obj"\r\n'
    path.write_bytes(text.encode(encoding))
    (tmp_path / "頭.obj").touch()
    assert read_plan(path) == Plan(styles="van-dyke,full", views=3, clean_shaven=0.2, head=tmp_path / "頭.obj")
    assert main(["dataset", "--config", str(path), "--views", "1", "--dry-run", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["samples"] == 80


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"colours = 3", "unknown key, 'colours'; the closest is colors"),
        (b"views = ", "not valid TOML"),
        (b"head = '\xe9'", "not UTF-8"),
        (rb'hdris = "C:\Users\me"', r"not valid TOML .*; write each \\ of a path as /"),
        (rb'hdris = "D:\skies"', r"not valid TOML .*; write each \\ of a path as /"),
        (rb'hdris = "D:\new\textures"', r"control characters, so write \\ as /"),
        (b"format = 2", "its format is 2"),
        (b"a = " + b"[" * 100_000, "not valid TOML"),
    ],
    ids=["key", "syntax", "latin-1", "hex", "escape", "control", "newer", "nested"],
)
def test_a_bad_file_is_named(tmp_path, data, cause):
    (tmp_path / "plan.toml").write_bytes(data)
    with pytest.raises(HairlightError, match=cause):
        read_plan(tmp_path / "plan.toml")


@given(plans, st.text())
@settings(max_examples=30)
def test_the_stored_plan_reads_back(tmp_path_factory, plan, name):
    path, text = tmp_path_factory.getbasetemp() / "stored.toml", plan_text(plan, {f"HDRI {name}": "0"})
    path.write_bytes(text.encode())
    assert read_plan(path) == plan and differences(read_table(path), text) == []


def test_a_dry_run_counts_and_writes_nothing(tmp_path, capsys):
    assert main(["dataset", "-o", str(tmp_path / "new" / "set"), "--dry-run"]) == 0
    assert "50 styles x 4 lengths x 8 colors x 19 views = 30,400 samples" in capsys.readouterr().out
    assert not list(tmp_path.iterdir())
    whole, shard, neural = estimate(Plan()), estimate(Plan(), shard=(1, 4)), estimate(Plan(engine="neural"))
    assert shard.samples == 7600 and shard.bytes * 4 == whole.bytes and neural.seconds < whole.seconds / 3


def test_amounts_are_round():
    assert list(map(duration, (1, 100, 7200, 4e5))) == ["1 second", "2 minutes", "2 hours", "5 days"]
    assert list(map(disk_space, (0, 999_999, 27.4e9))) == ["0 kB", "1 MB", "27 GB"]
