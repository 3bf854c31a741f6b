"""Editing USD. Importing these modules needs `pxr`."""
