"""Settings, ontologies and ablation grids."""
