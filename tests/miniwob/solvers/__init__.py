"""One short function for each task, by kind."""
