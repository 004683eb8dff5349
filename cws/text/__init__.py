"""Characters, the rules that say where text may be cut, and the streams that carry it."""
