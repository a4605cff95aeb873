"""For each kind of cue, the words that take its status. There is a file for each status."""
