"""The parts of reading mail: its files, its headers, and the words that the sender wrote."""
