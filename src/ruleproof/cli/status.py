"""Exit statuses. docs/reference/command-line.md lists them for users."""

import signal

ANSWERED = 0
REFUTED = 1  # Python and its libraries also end with 1 when something goes wrong, which must never be let through
REFUSED = 2
UNSETTLED = 3
CRASHED = 70
SIGNALLED = 128  # plus the number of the signal
INTERRUPTED = SIGNALLED + signal.SIGINT
PIPE_CLOSED = SIGNALLED + 13
