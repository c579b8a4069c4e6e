from shapetools.toolchain import find_tool
from support.helpers import run


def in_stock_opt(folder, text, options="", *flags):
    """What the plugin that `ship` has left in `folder` makes of the text."""
    plugin = f"--load-pass-plugin={folder}/plugin.so"
    pipeline = f"--pass-pipeline=builtin.module(shipped-patterns{{{options}}})"
    done = run(find_tool("mlir-opt"), *flags, plugin, pipeline, stdin=text)
    assert done.returncode == 0, done.stderr
    return done.stdout
