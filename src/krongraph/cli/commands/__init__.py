"""One thin file a command. Each imports the numerics only when it runs, to keep --help quick."""
