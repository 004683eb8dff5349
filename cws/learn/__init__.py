"""Objectives and optimisers for linear chain models, whatever their features are."""
