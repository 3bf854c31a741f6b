"""Arrays in, arrays out: nothing below this package imports bpy."""
