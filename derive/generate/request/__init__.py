"""From what the user typed to one unambiguous problem, and the page that opens with it."""
