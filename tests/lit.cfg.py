import shapetools

shapetools.configure_lit(config)  # noqa: F821
config.excludes.update(["cases", "exports", "reports"])  # noqa: F821  # pytest reads those.
