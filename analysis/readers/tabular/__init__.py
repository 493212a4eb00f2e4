"""Tables as people save them: from a file to a `Sheet`, and from a `Sheet` to `Scores`."""
