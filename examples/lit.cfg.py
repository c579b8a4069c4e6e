import shapetools

shapetools.configure_lit(config)  # noqa: F821
