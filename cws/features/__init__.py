"""From text to scores: templates, derived columns, lexicons and weight tables."""
