"""Material libraries: .blend files of assets, and folders of texture sets."""
