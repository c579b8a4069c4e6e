"""What the rules share: local queries on shapes, and builders for shapes."""
