"""Features, the model file and the bundled weights."""
