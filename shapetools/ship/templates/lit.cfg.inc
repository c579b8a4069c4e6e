import os
import tempfile

import lit.formats

config.name = "shipped-patterns"
config.suffixes = [".mlir"]
config.test_format = lit.formats.ShTest(execute_external=False)
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = os.path.join(tempfile.gettempdir(), f"shipped-patterns-{os.getuid()}")
# The tools of the MLIR that the plugin was built against.
config.environment["PATH"] = os.pathsep.join([*$folders, os.environ.get("PATH", "")])
