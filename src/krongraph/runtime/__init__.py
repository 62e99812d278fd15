"""What every layer runs on: compilation, threads, random streams, memory and progress."""
