import sys

from calib_core.cli import main

sys.exit(main())
