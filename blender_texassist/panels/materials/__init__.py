"""The sidebar, overlay and status bar of the Materials tool."""
