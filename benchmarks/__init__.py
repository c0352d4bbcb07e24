"""Speed and memory. `python -m benchmarks` times everything; some modules also run alone."""
