import shapetools

shapetools.configure_lit(config)  # noqa: F821
config.excludes.add("models")  # noqa: F821
