import sys

from shapetools.cli.main import main

sys.exit(main())
