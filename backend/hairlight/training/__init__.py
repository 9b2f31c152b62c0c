"""What the training of every model shares: data folders, augmentation, checkpoints and the loop."""
