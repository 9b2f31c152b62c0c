"""From a Blender scene to strand frames. It needs bpy, gpu and numpy alone, and is copied into the add-on."""
