import shapetools

shapetools.configure_lit(config)  # noqa: F821
# pytest reads these.
config.excludes.update(["cases", "exports", "faults", "models", "reports"])  # noqa: F821
