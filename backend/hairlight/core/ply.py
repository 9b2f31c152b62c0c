"""PLY files as tables of numbers. Errors give the cause alone; the caller names the file."""

import codecs
import struct
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .errors import HairlightError
from .records import CUT_SHORT, bytes_left, read_array, require_bytes

# PLY's type names, as the codes that numpy and struct share.
TYPES = {
    "char": "b", "uchar": "B", "short": "h", "ushort": "H", "int": "i", "uint": "I", "float": "f", "double": "d",
    "int8": "b", "uint8": "B", "int16": "h", "uint16": "H", "int32": "i", "uint32": "I", "int64": "q", "uint64": "Q",
    "float16": "e", "float32": "f", "float64": "d",
}  # fmt: skip
BYTE_ORDERS = {"ascii": "", "binary_little_endian": "<", "binary_big_endian": ">"}
MAX_HEADER_LINES = 10_000
MAX_HEADER_LINE_BYTES = 65_536

Table = dict[str, NDArray[Any]]


class Property(NamedTuple):
    name: str
    type: str
    length_type: str = ""  # only lists have one


@dataclass
class Element:
    rows: int
    properties: list[Property] = field(default_factory=list)

    @property
    def scalars(self) -> list[Property]:
        return [column for column in self.properties if not column.length_type]

    @property
    def has_lists(self) -> bool:
        return len(self.scalars) < len(self.properties)


class Header(NamedTuple):
    byte_order: str  # empty for text
    elements: dict[str, Element]

    def rows(self, name: str) -> int:
        return self.elements[name].rows if name in self.elements else 0

    def has(self, name: str, columns: Sequence[str]) -> bool:
        return self.rows(name) > 0 and {column.name for column in self.elements[name].scalars}.issuperset(columns)


def read_header(file: BinaryIO) -> Header:
    first = file.readline(MAX_HEADER_LINE_BYTES)
    if first.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise HairlightError("it was saved as UTF-16 text, so save it again as UTF-8")
    if first.removeprefix(codecs.BOM_UTF8).strip().lower() != b"ply":
        raise HairlightError("it does not start with the line 'ply', so it is not a PLY file")
    byte_order = None
    elements: dict[str, Element] = {}
    element = None
    for number in range(2, MAX_HEADER_LINES):
        line = file.readline(MAX_HEADER_LINE_BYTES)
        match line.decode("ascii", "replace").split():
            case ["end_header"] if byte_order is not None:
                return Header(byte_order, elements)
            case _ if not line.endswith(b"\n"):
                break
            case [] | ["comment" | "obj_info", *_]:
                pass
            case ["format", encoding, _] if encoding in BYTE_ORDERS:
                byte_order = BYTE_ORDERS[encoding]
            case ["element", name, rows] if rows.isdigit() and len(rows) < 20 and name not in elements:
                element = elements[name] = Element(int(rows))
            case ["property", kind, name] if element and kind in TYPES:
                element.properties.append(Property(name, TYPES[kind]))
            case ["property", "list", length, kind, name] if element and length in TYPES and kind in TYPES:
                element.properties.append(Property(name, TYPES[kind], TYPES[length]))
            case words:
                raise HairlightError(f"line {number} of its header, {' '.join(words)[:60]!r}, is not valid PLY")
    raise HairlightError("its header has no end")


def read_tables(file: BinaryIO, header: Header, wanted: Mapping[str, Sequence[str]]) -> dict[str, Table]:
    """The `wanted` columns of each element, as far as the file has them. Lists are passed over."""
    lines = filter(bytes.strip, file)
    tables = {}
    for name, element in header.elements.items():
        if not (element.rows and element.properties):
            continue
        require_bytes(file, element.rows * len(element.properties))
        columns = {column.name: i for i, column in enumerate(element.scalars) if column.name in wanted.get(name, ())}
        try:
            if header.byte_order:
                tables[name] = _binary_table(file, element, columns, header.byte_order)
            else:
                tables[name] = _text_table(lines, element, columns)
        except (ValueError, IndexError, OverflowError, struct.error) as error:
            raise HairlightError(f"its {name!r} rows are cut short or do not match its header") from error
    if not header.byte_order and next(lines, None):
        raise HairlightError("it has more rows than its header counts")
    return tables


def _binary_table(file: BinaryIO, element: Element, columns: dict[str, int], byte_order: str) -> Table:
    record = np.dtype([(f"f{i}", byte_order + column.type) for i, column in enumerate(element.scalars)])
    if element.has_lists:
        scalars = _binary_scalars(file, element, byte_order)
        rows = np.frombuffer(scalars, record) if columns else np.empty(0, record)
    else:
        rows = read_array(file, record, element.rows)
    return {name: rows[f"f{i}"] for name, i in columns.items()}


def _binary_scalars(file: BinaryIO, element: Element, byte_order: str) -> bytearray:
    """The element's bytes without its lists. Rows differ in length, so this goes one at a time."""
    layout = [
        (struct.Struct(byte_order + (length_type or kind)), struct.calcsize(kind) if length_type else 0)
        for _, kind, length_type in element.properties
    ]
    left = bytes_left(file)
    scalars = bytearray()
    for _ in range(element.rows):
        for number, item_size in layout:
            value = file.read(number.size)
            skipped = item_size * int(number.unpack(value)[0]) if item_size else 0
            left -= number.size + skipped
            if left < 0 or skipped < 0:
                raise HairlightError(CUT_SHORT)
            if item_size:
                file.read(skipped)
            else:
                scalars += value
    return scalars


def _text_table(lines: Iterator[bytes], element: Element, columns: dict[str, int]) -> Table:
    rows: Iterator[bytes] = islice(lines, element.rows)
    if not columns:
        found, table = sum(1 for _ in rows), {}
    else:
        if element.has_lists:
            rows = (_text_scalars(row, element) for row in rows)
        record = np.dtype([(f"f{i}", float if i in columns.values() else "S1") for i in range(len(element.scalars))])
        # Given no rows at all, loadtxt would warn rather than raise.
        values = np.loadtxt(chain([next(rows, b"missing")], rows), record, comments=None, ndmin=1, encoding="latin1")
        found, table = len(values), {name: values[f"f{i}"] for name, i in columns.items()}
    if found < element.rows:
        raise HairlightError(CUT_SHORT)
    return table


def _text_scalars(row: bytes, element: Element) -> bytes:
    words = row.split()
    position = 0
    for column in element.properties:
        if column.length_type:
            del words[position : position + 1 + int(words[position])]
        else:
            position += 1
    return b" ".join(words) or b"missing"
