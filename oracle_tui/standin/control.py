"""Lets another process work a site's switches and gates, and read what it received."""

import msgspec

from oracle_tui.standin.questions import Answer
from oracle_tui.standin.server import HttpRequest, Response, json_response
from oracle_tui.standin.site import StandIn


def allow_remote_control(site: StandIn) -> None:
    """These routes ask for no sign-in, so the demo, which holds a user's questions, has none."""

    def state(request: HttpRequest) -> Response:
        with site.changed:
            waiting = {name: gate.waiting for name, gate in site.gates.by_name().items()}
            return json_response(
                {
                    "switches": site.switches,
                    "questions": site.questions,
                    "waiting": waiting,
                    "record_reads": site.record_reads,
                    "page_loads": site.page_loads,
                    "events": site.events,
                    "cookies": site.cookies(),
                }
            )

    def switch(request: HttpRequest) -> Response:
        site.switch(**msgspec.convert(request.json(), dict[str, object]))
        return state(request)

    def script(request: HttpRequest) -> Response:
        site.script(msgspec.convert(request.json(), Answer))
        return state(request)

    def work_gate(request: HttpRequest, name: str, action: str) -> Response:
        gate = site.gates.by_name()[name]
        (gate.hold if action == "hold" else gate.release)()
        return state(request)

    site.routes += [
        (r"GET /control/state", state),
        (r"POST /control/switches", switch),
        (r"POST /control/script", script),
        (r"POST /control/gates/(\w+)/(hold|release)", work_gate),
    ]
