"""Feeds damaged input to our own parsers, under caps on time and memory. Usage: fuzzing.py ROUNDS [SEED]

Anything but a result or a HairlightError ends it with a traceback. It prints how often each parser gave which.
"""

import json
import random
import resource
import sys
import tempfile
import warnings
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil
import strand_writers
from messages import requests

from hairlight.core.errors import HairlightError
from hairlight.core.growing_messages import Grown
from hairlight.core.keys import Keys, load_keys
from hairlight.core.look import load_look
from hairlight.core.protocol import Failure, Picture
from hairlight.core.sketch import load_sketch
from hairlight.core.strand_files import read_strands
from hairlight.core.wire import pack, unpack

DATA = Path(__file__).with_name("data")
SPARE_BYTES, SECONDS_A_ROUND = 300_000_000, 0.2
NUMBERS = (0, 1, -1, 2, 255, 2**31 - 1, 2**31, 2**32 - 1, 49_999_999, 2**63, 10**400, -(10**400))
JUNK = (
    *NUMBERS,
    None,
    True,
    0.5,
    1e308,
    1e-320,
    float("nan"),
    float("inf"),
    "",
    "\0",
    "髪" * 40,
    "\ud800",
    [],
    {},
    [[]],
)


def damaged_bytes(chance, data):
    data = bytearray(data)
    for _ in range(chance.randint(1, 3)):
        start = chance.randint(0, min(len(data), chance.choice((24, 300, len(data)))))
        number = chance.choice(NUMBERS)
        patches = chance.randbytes(1), (number % 2**32).to_bytes(4, "little"), str(number).encode(), b"[" * 5000, b""
        patch = chance.choice(patches)
        data[start : start + chance.choice((len(patch), len(patch), 0, 1, 7, len(data)))] = patch
    return bytes(data)


def damaged_json(chance, data):
    if chance.random() < 0.25:
        return damaged_bytes(chance, data)
    node = values = json.loads(data)
    while True:
        key = chance.choice(list(node) if isinstance(node, dict) else range(len(node)))
        if isinstance(node, dict) and "body" in node and chance.random() < 0.8:
            key = "body"
        if not (node[key] and isinstance(node[key], dict | list)) or chance.random() < 0.15:
            break
        node = node[key]
    old = node[key]
    node[key] = chance.choice((*JUNK, [old], [old] * 3, old[: len(old) // 2] if isinstance(old, str | list) else old))
    if chance.random() < 0.1:
        del node[key]
    return json.dumps(values).encode()


def damaged_message(chance, frames):
    frames, index = list(frames), chance.randrange(len(frames))
    if chance.random() < 0.7:
        frames[0] = damaged_json(chance, frames[0])
    else:
        frames[index : index + 1] = chance.choice(([], [frames[index]] * 2, [damaged_bytes(chance, frames[index])]))
    return frames


def read_message(frames):
    if isinstance(message := unpack(frames)[1], Failure):
        raise HairlightError(message.message)


def cases(folder):
    """Each is a name, a sound input, a way to damage it, and its parser."""

    def through(name, read):
        def parse(data):
            (folder / name).write_bytes(data)
            read(folder / name)

        return parse

    strands = strand_writers.scalp_groom(count=3, points=4)
    replies = Picture(np.zeros((2, 2, 4), np.uint8), (0, 0)), Grown(strands, np.eye(4, dtype=np.float32), None)
    for message in (*requests("name", b"photo"), *replies):
        yield "wire", [bytes(frame) for frame in pack(1, message)], damaged_message, read_message
    look, keys = replace(load_look("rose"), swatch=b"short"), Keys("a" * 40, "b" * 40, "tcp://a:1")
    yield "look", look.to_json().encode(), damaged_json, through("a.json", load_look)
    yield "sketch", (DATA / "sketch-v1.json").read_bytes(), damaged_json, through("a.json", load_sketch)
    yield "key", keys.to_json().encode(), damaged_json, through("a.key", load_keys)
    for name, write in (("a.hair", "yuksel"), ("a.hair", "monohair"), ("a.data", "usc")):
        yield write, getattr(strand_writers, write)(strands), damaged_bytes, through(name, read_strands)
    for write in (strand_writers.strand_ply, strand_writers.edge_ply):
        for encoding in strand_writers.PLY_ENCODINGS:
            yield "ply", write(strands, encoding), damaged_bytes, through("a.ply", read_strands)


def main(rounds, seed=0):
    warnings.simplefilter("error")
    counts = {"read": Counter(), "refused": Counter()}
    with tempfile.TemporaryDirectory() as folder:
        all_cases = list(cases(Path(folder)))
        resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + SPARE_BYTES,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (20 + round(rounds * SECONDS_A_ROUND),) * 2)
        for number, (name, sound, damage, parse) in enumerate(all_cases):
            parse(sound)
            for turn in range(rounds):
                data = damage(random.Random(f"{seed} {number} {turn}"), sound)
                try:
                    parse(data)
                    counts["read"][name] += 1
                except HairlightError:
                    counts["refused"][name] += 1
                except Exception as error:
                    error.add_note(f"The {name} was {data!r:.2000}")
                    raise
    print(json.dumps(counts))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
