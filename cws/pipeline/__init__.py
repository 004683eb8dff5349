"""Segmentation as a list of stages, each a kernel that makes one pass over a run."""
