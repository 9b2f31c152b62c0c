"""Blurs, and random patterns that tile."""

import numpy as np
from numpy.typing import NDArray
from scipy.fft import irfftn, rfftn
from scipy.ndimage import fourier_gaussian
from scipy.sparse import coo_array, csr_array


def blur(picture: NDArray, size: float | tuple[float, ...]) -> NDArray:
    """A Gaussian blur that wraps around the edges, and takes as long for any size."""
    spectrum = fourier_gaussian(rfftn(picture.astype(np.float32)), size, picture.shape[-1])
    return irfftn(spectrum, picture.shape)


def smoothing(quads: NDArray) -> csr_array:
    """The matrix that takes a value at each vertex to its mean over the quads around it."""
    rows, columns = np.repeat(quads, 4, axis=1).ravel(), np.tile(quads, 4).ravel()
    return coo_array((1 / np.bincount(rows)[rows], (rows, columns))).tocsr()


def clouds(rng: np.random.Generator, shape: tuple[int, ...], size: float | tuple[float, ...]) -> NDArray:
    """Smooth noise with a mean of 0 and a deviation of 1, whose blobs have a radius of about `size` cells."""
    noise = blur(rng.standard_normal(shape, np.float32), size)
    return (noise - noise.mean()) / noise.std()


def dots(rng: np.random.Generator, expected: NDArray, radius: float) -> NDArray:
    """Soft dots up to 1 high, given how many to expect in each cell."""
    seeds = (rng.random(expected.shape, np.float32) < expected) * rng.uniform(0.3, 1, expected.shape)
    return blur(seeds, radius) * 2 * np.pi * radius**2
