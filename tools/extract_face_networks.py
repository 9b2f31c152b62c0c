"""Copies MediaPipe's face networks and their licence, unchanged, from Google's wheel into the package.

pip download --no-deps mediapipe==0.10.21
python tools/extract_face_networks.py mediapipe-0.10.21-*.whl
"""

import sys
from pathlib import Path
from zipfile import ZipFile

FOLDER = Path(__file__).parents[1] / "backend/hairlight/weights/mediapipe"
MEMBERS = (
    "mediapipe/modules/face_detection/face_detection_short_range.tflite",
    "mediapipe/modules/face_landmark/face_landmark.tflite",
    "mediapipe-0.10.21.dist-info/LICENSE",
)

if __name__ == "__main__":
    with ZipFile(sys.argv[1]) as wheel:
        for member in MEMBERS:
            (FOLDER / Path(member).name).write_bytes(wheel.read(member))
