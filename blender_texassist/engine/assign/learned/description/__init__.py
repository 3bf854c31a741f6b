"""What the networks are told of a scene. Materials play no part here."""
