"""Fits the light estimator to tiny Cycles renders of procedural hair, in about ten minutes on one core.

Usage: python tools/fit_light.py FOLDER, where the renders are kept. Rerunning makes only those that are missing.
"""

import sys
from pathlib import Path

import bpy
import numpy as np
import torch
import torch.nn.functional as F
from numpy.typing import NDArray
from safetensors.torch import save_file
from scipy.spatial import KDTree
from torch import Tensor

from hairlight import weights
from hairlight.capture.meshes import add_mesh
from hairlight.capture.objects import add_curves
from hairlight.core.grids import ramp
from hairlight.core.strands import Strands
from hairlight.renderer.filters import BLACK, blur, masked_mean
from hairlight.renderer.light_estimation import LightNetwork, thumbnail, to_light
from hairlight.stills.opening import clear_scene
from hairlight_dataset.geometry import across, sample_curves, smooth_noise, tapered_strands, unit
from hairlight_dataset.head.heads import Head, make_head
from hairlight_dataset.scalp.envelope import Envelope
from hairlight_dataset.scalp.growing import grow_hair
from hairlight_dataset.scalp.hairline import scatter_roots
from hairlight_dataset.scalp.styles import HairStyle

sys.path.append(str(Path(__file__).parents[1] / "benchmarks"))
from lamp_stage import LampStage, direction

GROOMS, VIEWS, LAMPS = 90, 4, 6
SIDE, SAMPLES = 56, 12
STRANDS, POINTS = 3000, 12
STEPS, BATCH = 4500, 64


def parted_hair(head: Head, rng: np.random.Generator) -> Strands:
    style = HairStyle(
        strands=STRANDS,
        radius=rng.uniform(0.0004, 0.0008),
        parting=rng.uniform(-0.04, 0.04),
        length=rng.uniform(0.1, 0.28),
        layers=rng.uniform(0, 0.09),
        volume=rng.uniform(0.002, 0.016),
        wave_height=max(rng.uniform(-0.008, 0.018), 0),
        wave_length=rng.uniform(0.06, 0.16),
        clumping=rng.uniform(0, 1.1),
    )
    return grow_hair(head, style, int(rng.integers(1 << 30)))


def loose_hair(head: Head, envelope: Envelope, rng: np.random.Generator) -> Strands:
    """Hair that spreads from a whorl, or is swept one way: crops, fringes, bobs, shags and curls."""
    roots = scatter_roots(head, STRANDS, rng, recession=0).points
    locks = KDTree(roots[: rng.integers(40, 400)]).query(roots)[1]
    whorl = head.skull_centre + np.array([rng.normal(0, 0.02), rng.uniform(-0.07, 0.06), head.skull_height])
    length, lift = np.exp(rng.uniform(np.log(0.04), np.log(0.4))), rng.uniform(0, 1) ** 2
    mess = 0.6 * rng.random() ** 2 * smooth_noise(rng, STRANDS, POINTS, int(rng.integers(3, POINTS)))[locks]
    outward = envelope.measure(roots)[1]
    heading = unit(across(unit(roots - whorl) + rng.normal(0, 0.3, 3), outward)) + (0.1 + lift) * outward
    layer = rng.uniform(0.004, 0.025) * rng.uniform(0.3, 1, STRANDS)[locks] * (0.4 + ramp(roots[:, 2], 0, 0.1))
    step, gravity = length / POINTS, np.array([0, 0, -rng.uniform(15, 60)])
    path = [roots]
    for index in range(1, POINTS):
        point = path[-1] + step * unit(unit(heading) + step * gravity + mess[:, index])
        height, outward = envelope.measure(point)
        path.append(point + outward * np.maximum(layer * min(index * step / 0.04, 1) - height, 0)[:, None])
        heading = path[-1] - path[-2]
    curves = np.stack(path, axis=1)
    along = np.linspace(0, 1, POINTS)
    curves += (curves[locks] - curves) * rng.uniform(0, 0.8) * along[:, None]
    x, y, z = np.moveaxis(curves - head.skull_centre, 2, 0)
    hides_face = (np.abs(x) < rng.uniform(0.045, 0.07)) & (y < -0.03) & (z < rng.uniform(0, 0.06))
    kept = np.where(hides_face.any(axis=1), hides_face.argmax(axis=1) - 0.5, POINTS - 1).clip(0.3) / (POINTS - 1)
    kept *= 1 - rng.uniform(0, 0.4) * rng.random(STRANDS)[locks]
    return tapered_strands(sample_curves(curves, kept[:, None] * along), np.full(STRANDS, rng.uniform(0.0004, 0.0009)))


def render_groom(head: Head, envelope: Envelope, seed: int) -> tuple[NDArray, NDArray]:
    """Each view under each lamp alone and, last, under the sky alone. Light adds, so they can be mixed later."""
    rng = np.random.default_rng(seed)
    clear_scene()
    hair = loose_hair(head, envelope, rng) if seed % 3 else parted_hair(head, rng)
    add_curves("Hair", hair, bpy.context.scene.collection)
    add_mesh("Head", head.vertices, head.quads, bpy.data.materials.new("Head"))
    stage = LampStage(SIDE, SAMPLES)
    # The three channels are a fair, a brown and a black head of hair, for the price of one.
    stage.shader.parametrization = "ABSORPTION"
    pictures, lamps = [], []
    for _ in range(VIEWS):
        inputs = stage.shader.inputs
        inputs["Absorption Coefficient"].default_value = np.exp(rng.uniform([-2.3, -0.9, 0.3], [-0.9, 0.3, 1.8]))
        inputs["Roughness"].default_value = rng.uniform(0.2, 0.5)
        inputs["Radial Roughness"].default_value = rng.uniform(0.25, 0.7)
        inputs["Offset"].default_value = np.radians(rng.uniform(0, 4))
        stage.look_from(rng.normal(0, 30) if rng.random() < 0.5 else rng.uniform(-180, 180), rng.normal(4, 8))
        for azimuth in 110 * ((np.arange(LAMPS) + rng.random(LAMPS)) * 2 / LAMPS - 1):
            toward, softness = direction(azimuth, rng.uniform(-5, 72)), rng.random()
            lamps.append([*toward, softness])
            pictures.append(stage.render(toward, softness, 0))
        pictures.append(stage.render(toward, 0, 1))
    return (
        np.array(pictures, np.float16).reshape(VIEWS, LAMPS + 1, SIDE, SIDE, 4),
        np.array(lamps, np.float32).reshape(VIEWS, LAMPS, 4),
    )


def uniform(low: float, high: float, *shape: int) -> Tensor:
    return low + (high - low) * torch.rand(*shape or (BATCH, 1, 1, 1))


def blotches(knots: int) -> Tensor:
    return F.interpolate(torch.randn(BATCH, 1, knots, knots), SIDE, mode="bilinear")


def relit(pictures: Tensor, lamps: Tensor) -> tuple[Tensor, Tensor]:
    """A batch of linear gray and coverage, each under a key, a sky and often a weaker second lamp; and the lights."""
    view, shade = torch.randint(len(pictures), (BATCH,)), torch.randint(3, (BATCH,))
    key, second = torch.randint(LAMPS, (2, BATCH))
    fill, rival = uniform(0.03, 0.85), uniform(-0.3, 0.3).clamp(min=0)
    direct = torch.lerp(pictures[view, key, shade, None], pictures[view, second, shade, None], rival)
    linear = torch.lerp(direct, pictures[view, -1, shade, None], fill)
    return torch.cat([linear, pictures[view, -1, 3:]], 1), torch.cat([lamps[view, key], fill[:, 0, 0]], 1)


def reframed(picture: Tensor, light: Tensor) -> tuple[Tensor, Tensor]:
    """Tilted, mirrored, stretched, and now and then cropped."""
    roll, flip = 0.12 * torch.randn(BATCH), torch.randn(BATCH).sign()
    turn = torch.stack([flip * roll.cos(), -roll.sin(), flip * roll.sin(), roll.cos()], 1).view(-1, 2, 2)
    matrix = torch.cat([turn * uniform(0.85, 1.1, BATCH, 1, 2), 0.12 * torch.randn(BATCH, 2, 1)], 2)
    picture = F.grid_sample(picture, F.affine_grid(matrix, [*picture.shape], False), align_corners=False)
    down = torch.tensor([1, -1])  # the grid's y
    return picture, torch.cat([((light[:, None, :2] * down) @ turn)[:, 0] * down, light[:, 2:]], 1)


def photographed(picture: Tensor) -> Tensor:
    """The thumbnail, after what sets photos apart from renders: dye, bright edges, tone curves and rough masks."""
    total, coverage = picture.split(1, 1)
    mask = ((coverage > uniform(0.3, 0.9)) & (blotches(6) < uniform(1, 4))).float()
    linear = total / coverage.clamp(min=0.05)
    height = torch.linspace(-1, 1, SIDE)[:, None] + 0.15 * blotches(4)
    ombre = torch.tanh((height - uniform(-0.6, 0.5)) * uniform(1, 4)) * uniform(-0.5, 1.3) * uniform(-0.6, 1).clamp(0)
    linear = linear * torch.exp(ombre + uniform(0, 0.35) * blotches(5) + uniform(0, 0.3) * blotches(16))
    # Backlight, the background and skin all brighten the edge of real hair, wherever the key is.
    edge = (1 - blur(mask, 1.5)).square() * torch.exp(0.8 * blotches(4)) * uniform(-2, 4).clamp(0)
    linear = (linear / (masked_mean(linear, mask) + 1e-6) + edge) * uniform(-4.5, -1).exp()
    log = torch.log(linear.clamp(1e-6, 1) ** uniform(0.38, 0.65) + BLACK)
    return thumbnail(log - masked_mean(log, mask), mask)


def load_renders(paths: list[Path]) -> tuple[Tensor, Tensor]:
    """Pictures as (views, lamps and sky, shades and coverage, y, x), multiplied by coverage; and the lamps."""
    pictures, lamps = (
        torch.from_numpy(np.concatenate([np.load(path)[name] for path in paths])).float()
        for name in ("pictures", "lamps")
    )
    pictures = pictures.movedim(4, 2).contiguous()
    pictures[:, :, :3] *= pictures[:, :, 3:]
    # The few samples' noise is smoothed while it is still linear: a logarithm would turn it into a bias.
    return torch.stack([blur(view, 0.6) for view in pictures]), lamps


def fit(pictures: Tensor, lamps: Tensor) -> LightNetwork:
    torch.manual_seed(0)
    network = LightNetwork()
    for weight in network.parameters():
        if weight.dim() > 1:
            torch.nn.init.kaiming_normal_(weight)
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 4e-3, total_steps=STEPS, pct_start=0.1)
    for step in range(STEPS):
        picture, light = reframed(*relit(pictures, lamps))
        error = to_light(network(photographed(picture).contiguous(memory_format=torch.channels_last))) - light
        loss = error[:, :3].norm(dim=1).mean() + error[:, 3:].square().mean() * 4
        optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1)
        optimizer.step()
        schedule.step()
        if step % 500 == 0:
            print(f"step {step} of {STEPS}: loss {loss.item():.3f}", flush=True)
    return network


def main(folder: Path) -> None:
    torch.set_num_threads(1)
    folder.mkdir(parents=True, exist_ok=True)
    head = make_head(subdivisions=0)
    envelope = Envelope(head)
    paths = [folder / f"{seed:03}.npz" for seed in range(GROOMS)]
    for seed, path in enumerate(paths):
        if not path.exists():
            pictures, lamps = render_groom(head, envelope, seed)
            np.savez(path, pictures=pictures, lamps=lamps)
            print(f"groom {seed + 1} of {GROOMS}", flush=True)
    network = fit(*load_renders(paths))
    save_file(network.half().state_dict(), Path(weights.__file__).with_name("light.safetensors"))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
