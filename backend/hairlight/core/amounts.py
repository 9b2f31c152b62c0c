"""Times and sizes in round words, for the command line and the add-on alike."""


def duration(seconds: float) -> str:
    for unit, length, most in (("second", 1, 90), ("minute", 60, 90), ("hour", 3600, 48)):
        if round(seconds / length) < most:
            return counted(round(seconds / length), unit)
    return counted(round(seconds / 86400), "day")


def disk_space(size: float) -> str:
    rounded = float(f"{size:.2g}")
    for unit, length in (("TB", 1e12), ("GB", 1e9), ("MB", 1e6)):
        if rounded >= length:
            return f"{rounded / length:,g} {unit}"
    return f"{rounded / 1e3:.0f} kB"


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
