"""A portrait in every built-in look, made from no file of the user's."""

from collections.abc import Callable
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from . import api
from .core.files import replacing
from .core.look import DEFAULT, built_in_looks, load_look

SIZE = (768, 768)


def make_demo(folder: Path, device: str = "auto", progress: Callable[[str], None] = lambda _: None) -> Path:
    """Writes demo.blend, a picture for each look and a contact sheet, whose path it returns."""
    api.engine(device)
    api.require_bpy()
    import bpy

    from hairlight_dataset.scene.portrait import build_portrait

    from .stills.opening import clear_scene, quiet
    from .stills.shot import stored_settings

    progress("Growing the hair")
    blend = folder / "demo.blend"
    with quiet(), stored_settings(), replacing(blend) as partial:
        clear_scene()
        bpy.context.view_layer.objects.active = build_portrait()
        bpy.context.scene.hairlight.look.data = load_look(DEFAULT).to_json()
        bpy.context.scene.hairlight.preview = True
        partial.touch()  # Blender would report a folder that cannot be written in its own words
        partial.unlink()
        bpy.ops.wm.save_as_mainfile(filepath=str(partial.resolve()), compress=True, copy=True)

    progress("Rendering the head in Cycles")
    shot = api.shoot(blend, SIZE, use_camera=True)
    progress("Rendering the hair in each look")
    pictures = {name: api.render(shot, name, device=device) for name in built_in_looks()}
    for name, picture in pictures.items():
        api.save_picture(picture, folder / f"{name}.png")
    api.save_picture(contact_sheet(pictures), folder / "contact-sheet.png")
    return folder / "contact-sheet.png"


def contact_sheet(pictures: dict[str, Image.Image], columns: int = 4, cell: int = 480) -> Image.Image:
    sheet = Image.new("RGB", (columns * cell, -(-len(pictures) // columns) * cell))
    font = ImageFont.load_default(cell / 22)
    for index, (name, picture) in enumerate(pictures.items()):
        left, top = index % columns * cell, index // columns * cell
        sheet.paste(picture.resize((cell, cell), Image.Resampling.LANCZOS), (left, top))
        ImageDraw.Draw(sheet).text((left + cell // 2, top + cell - 14), name, "white", font, anchor="ms")
    return sheet
