"""Pages for people: the running agent's status, and the diagnosis of a recording."""
