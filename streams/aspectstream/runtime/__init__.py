"""What the parts of one worker share."""
