"""Inference on ONNX Runtime: sessions, batching and decoders."""
