"""The models that can be trained. Their recipes are only named, since the command line lists them."""

RECIPES = {
    "renderer": "hairlight.renderer.training:RendererRecipe",
    "painter": "hairlight.painter.training:PainterRecipe",
    "segmenter": "hairlight.segmenter.training:SegmenterRecipe",
    "recognizer": "hairlight.recognizer.training:RecognizerRecipe",
}
