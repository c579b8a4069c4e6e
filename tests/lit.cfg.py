import shapetools

shapetools.configure_lit(config)  # noqa: F821
config.excludes.add("cases")  # noqa: F821  # pytest reads those.
