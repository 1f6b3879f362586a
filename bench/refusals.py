"""How long a request that is far over a limit takes to refuse, and how much memory."""

from bench import figures
from tests.support.over_limits import EXCESSES, memory_of, warmed_study


def measure(site):
    figures.print_header("Over the limit on", "Refused in", "Memory taken")
    for name, excess in EXCESSES.items():
        study, body = warmed_study(site.serve()), excess.body()
        before = memory_of(study.server, "VmHWM")
        seconds, (status, text) = figures.timed(excess.send, study, body)
        assert status == excess.status, text
        taken = memory_of(study.server, "VmHWM") - before
        figures.print_row(name, figures.duration(seconds), f"{taken >> 20} MiB")
        study.server.stop()
