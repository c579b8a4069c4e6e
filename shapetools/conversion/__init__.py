"""Dialect conversion: type converters, targets, conversion patterns and the driver."""
