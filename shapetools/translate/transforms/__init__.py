"""Rewrites of a typed tree, from what Python says to what upstream would write."""
