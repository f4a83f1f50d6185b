"""Finding and mending what is wrong with a store, or with the set-up around it."""
