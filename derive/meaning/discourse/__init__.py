"""From sentences to claims: each sentence becomes events, which are folded into what is known."""
