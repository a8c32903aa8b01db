"""Everything that needs the network."""
