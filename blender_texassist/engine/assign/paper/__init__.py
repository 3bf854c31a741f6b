"""The method of "Assisted Texture Assignment" (Chajdas, Lefebvre and Stamminger, 2010)."""
