"""What the .mrt format gains: see docs/small.md."""
