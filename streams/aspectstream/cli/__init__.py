"""The command line. Modules here import heavy libraries inside functions, to keep --help quick."""
