import gc
import sys

from statecert.cli.main import last_words, main
from statecert.runtime.tasks import failure_of


def run() -> None:
    try:
        code = main()
    except Exception as bug:  # Python would exit with 1, which says that a property is violated
        reason = "memory ran out" if isinstance(bug, MemoryError) else f"{failure_of(bug).reason}; please report this"
        last_words(f"error: {reason}\n")
        code = 2
    gc.freeze()  # spares the collector a last look at everything
    sys.exit(code)


if __name__ == "__main__":
    run()
