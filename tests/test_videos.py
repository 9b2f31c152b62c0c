from fractions import Fraction

import av
import numpy as np
import pytest

from hairlight.core.errors import HairlightError
from hairlight.videos import read_video, transform_video

PICTURE = np.zeros((48, 64, 3), np.uint8) + np.array([200, 60, 40], np.uint8)
PICTURE[:24, :32] = (30, 160, 220)
TIMES = [0, 40, 80, 200, 240, 400]  # in milliseconds, uneven as a phone's are


def write_video(path, pictures, times=TIMES, sound=None, turn=0):
    with av.open(str(path), "w") as file:
        video = file.add_stream("libx264", 25, {"crf": "8"})
        video.codec_context.height, video.codec_context.width = pictures[0].shape[:2]
        video.codec_context.time_base = Fraction(1, 1000)
        video.set_display_rotation(turn)
        audio = file.add_stream(sound, 44_100) if sound else None
        for picture, time in zip(pictures, times, strict=False):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), "rgb24")
            frame.pts, frame.time_base = time, Fraction(1, 1000)
            file.mux(video.encode(frame))
        file.mux(video.encode())
        if audio:
            tone = av.AudioFrame.from_ndarray(np.sin(np.arange(22_050, dtype="f")[None] / 9) / 2, "flt", "mono")
            tone.sample_rate, tone.pts = 44_100, 0
            file.mux([*audio.encode(tone), *audio.encode()])
    return path


def unchanged(photos):
    return (photo.rgb for photo in photos)


@pytest.mark.parametrize("suffix", [".mp4", ".mov", ".mkv", ".webm"])
def test_colors_times_and_sound_are_kept(tmp_path, suffix):
    source = write_video(tmp_path / "vidéo: 髪.mp4", [PICTURE] * 6, sound="aac")
    output = tmp_path / f"out{suffix}"
    assert transform_video(source, output, lambda photos: list(unchanged(photos))) == 6
    assert all(np.median(np.abs(photo.rgb.astype(int) - PICTURE)) <= 3 for photo in read_video(output))
    with av.open(str(output)) as file:
        times = np.array([frame.time for frame in file.decode(video=0)])
    np.testing.assert_allclose(1000 * (times - times[0]), TIMES, atol=1.5)
    with av.open(str(output)) as file:
        assert sum(frame.samples / frame.sample_rate for frame in file.decode(audio=0)) == pytest.approx(0.5, abs=0.06)


@pytest.mark.parametrize("turn", [90, -90, 180])
def test_a_phones_video_is_turned_upright(tmp_path, turn):
    photo = next(read_video(write_video(tmp_path / "a.mov", [PICTURE], turn=turn)))
    assert np.abs(photo.rgb.astype(int) - np.rot90(PICTURE, turn // 90)).mean() < 5


def test_gray_pictures_of_odd_size_are_written(tmp_path):
    source = write_video(tmp_path / "a.mp4", [PICTURE] * 2)
    transform_video(source, tmp_path / "b.mp4", lambda photos: (np.full((31, 33), 255, np.uint8) for _ in photos))
    assert [(photo.rgb.shape, photo.rgb.min()) for photo in read_video(tmp_path / "b.mp4")] == [((31, 33, 3), 255)] * 2


def test_a_bad_video_is_named_and_leaves_nothing(tmp_path):
    whole = write_video(tmp_path / "a.mp4", [PICTURE] * 6).read_bytes()
    for content in (b"", b"<html>", whole[: len(whole) // 2], b"ffconcat version 1.0\nfile a.mp4\n"):
        (tmp_path / "bad.mp4").write_bytes(content)
        with pytest.raises(HairlightError, match=r"Cannot read .*bad\.mp4"):
            transform_video(tmp_path / "bad.mp4", tmp_path / "out.mp4", unchanged)
    with pytest.raises(HairlightError, match="an input of this job"):
        transform_video(tmp_path / "a.mp4", tmp_path / "a.mp4", unchanged)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.mp4", "bad.mp4"]
