"""Full-size models and single operators, for timing."""
