"""How often the recognizer names a photo's style, in the hair that the segmenter finds."""

import numpy as np
from PIL import Image, ImageOps

from ..core.errors import HairlightError
from ..core.frame import Pixels
from ..photos import Photo
from ..recognizer.classifier import PATCH_STYLES, STYLES
from ..recognizer.labels import style_of, with_styles
from .job import SHEET_ROWS, Job, counted
from .report import Report, Score

NO_HAIR = "no hair"


def evaluate(job: Job) -> Report:
    answers: list[tuple[str, str]] = []
    sheet: list[dict[str, Pixels]] = []
    for example in counted(job.some(job.examples(choose=with_styles)), "Recognizing"):
        style = style_of(example.source)
        assert style is not None
        photo, true = Photo(np.array(example.pixels()[..., :3]), None, example.source.name), STYLES[style]
        hair, recognizer = job.engine.segmenter.mattes(photo).hair, job.engine.recognizer
        try:
            found = recognizer.recognize(photo, hair).style
        except HairlightError:
            found = NO_HAIR
        answers.append((true, found))
        if found != true and len(sheet) < 4 * SHEET_ROWS:
            sheet.append({f"{true}, not {found}": np.asarray(ImageOps.contain(Image.fromarray(photo.rgb), (256, 256)))})
    if sheet:
        job.write_sheet("recognizer-mistakes", sheet)
    else:
        (job.output / "recognizer-mistakes.png").unlink(missing_ok=True)
    accuracy = {
        name: {"Photos": Score(len(right)), "Right": Score(sum(right)), "Accuracy": Score.mean(right)}
        for name, group in (("All seven styles", STYLES), ("The paper's four", PATCH_STYLES))
        if (right := [true == found for true, found in answers if true in group])
    }
    confusion = {true: {x: Score(answers.count((true, x))) for x in (*STYLES, NO_HAIR)} for true in STYLES}
    return Report({"Styles": accuracy, "True \\ found": confusion}, {"photos": len(answers)})
