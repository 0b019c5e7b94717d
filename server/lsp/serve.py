"""The entry point of the language server."""

import logging

from ..gc_policy import allocate_long_lived


def run_server() -> int:
    """Serve an editor on stdin and stdout, and return the exit status."""
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    # Imported here because collecting garbage is a third of the time that these imports take.
    with allocate_long_lived():
        from .methods import create_server

        server = create_server()
    return server.protocol.run_event_loop()
