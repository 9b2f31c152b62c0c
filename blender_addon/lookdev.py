"""The gallery, snapshots and the wipe, and correcting a reference's region."""

CLASSES: tuple[type, ...] = ()
