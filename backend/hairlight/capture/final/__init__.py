"""Final frames, for the command line and the add-on. The scene is changed, so it must be a copy that is not saved."""
