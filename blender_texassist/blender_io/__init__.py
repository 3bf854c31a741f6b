"""Moving data between Blender and files. Knows no tool."""
