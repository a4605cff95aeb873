"""The one reader of listing and label files, shared by every command that takes a file."""
