"""Makes the recognizer's backbone from facebook/dinov2-small, with its matrices in bytes."""

import torch
import torch.nn.functional as F
from safetensors.torch import save_file
from torch import Tensor

from hairlight.recognizer.backbone import DEPTH, GRID, SCALE, WIDTH
from hairlight.training.pretrained import pretrained
from hairlight.weights import SHIPPED

PUBLISHED_GRID = 37


def layer(source: dict[str, Tensor], index: int, kind: str) -> dict[str, Tensor]:
    """One layer's weights or biases under PyTorch's names, with its layer scales folded in."""

    def given(name: str, scale: int = 0) -> Tensor:
        tensor = source[f"encoder.layer.{index}.{name}.{kind}"]
        return (tensor.t() * source[f"encoder.layer.{index}.layer_scale{scale}.lambda1"]).t() if scale else tensor

    parts = {
        "self_attn.in_proj_": torch.cat([given(f"attention.attention.{name}") for name in ("query", "key", "value")]),
        "self_attn.out_proj.": given("attention.output.dense", 1),
        "linear1.": given("mlp.fc1"),
        "linear2.": given("mlp.fc2", 2),
        "norm1.": given("norm1"),
        "norm2.": given("norm2"),
    }
    return {f"layers.{index}.{name}{kind}": tensor for name, tensor in parts.items()}


def main() -> None:
    source = pretrained("facebook/dinov2-small")
    places = source["embeddings.position_embeddings"][0]
    grid = F.interpolate(places[1:].T.reshape(1, WIDTH, PUBLISHED_GRID, -1), GRID, mode="bicubic")[0].flatten(1).T
    state = {
        "places": torch.cat([places[:1] + source["embeddings.cls_token"][0], grid]),
        "embed.weight": source["embeddings.patch_embeddings.projection.weight"].flatten(1).half(),
        "embed.bias": source["embeddings.patch_embeddings.projection.bias"],
    }
    for kind in ("weight", "bias"):
        state[f"norm.{kind}"] = source[f"layernorm.{kind}"]
        for index in range(DEPTH):
            state |= layer(source, index, kind)
    for name in [name for name, tensor in state.items() if name.startswith("layers") and tensor.ndim == 2]:
        state[name + SCALE] = state[name].abs().amax(1, keepdim=True).clamp(min=1e-12) / 127
        state[name] = (state[name] / state[name + SCALE]).round().to(torch.int8)
    save_file({name: tensor.contiguous() for name, tensor in state.items()}, SHIPPED / "dinov2.safetensors")


if __name__ == "__main__":
    main()
