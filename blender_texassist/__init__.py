"""TexAssist: give materials to a few faces, and the rest of the scene follows."""


def register() -> None:
    # Imported here, so that the engine can be used where there is no bpy.
    from . import registration

    registration.register()


def unregister() -> None:
    from . import registration

    registration.unregister()
