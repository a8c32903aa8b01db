"""What the networks share. All but `settings` need torch."""
