"""Still pictures of groom files, made with the bpy wheel."""
