"""Ten fingers to Henry codes and indices."""
