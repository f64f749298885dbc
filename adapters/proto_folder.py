"""Where the API's `.proto` files are, in a checkout or an installed wheel."""

from pathlib import Path

import moothall.proto

PROTO_FOLDER = Path(moothall.proto.__file__).parent
