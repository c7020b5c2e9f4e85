"""torch.export models."""
