"""Pictures and videos of groom files, made with the bpy wheel."""
