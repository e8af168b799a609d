"""Keras models to ONNX and SavedModel folders."""
