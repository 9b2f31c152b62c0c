"""The sequential cVAE-GAN hair renderer of Wei et al. (2018)."""
