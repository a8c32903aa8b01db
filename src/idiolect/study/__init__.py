"""What a study asks for: its settings, its sources and the code that each job depends on."""
