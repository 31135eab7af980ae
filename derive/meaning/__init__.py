"""From formulas and prose to steps: scopes, cue words, shapes, and the role of each formula."""
