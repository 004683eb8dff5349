"""Inference on a chain of tags: arrays in, arrays out. Nothing here knows about text."""
