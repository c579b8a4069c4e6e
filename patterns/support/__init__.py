"""What the rules share: knowledge about shapes, and builders for them."""
