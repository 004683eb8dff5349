"""Times cws and its peers in turn, on the same text. Run it with `bin/bench`."""
