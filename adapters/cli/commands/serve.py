"""`serve`, `worker` and `proto`."""

from typing import Annotated

from typer import Option

from moothall.adapters import bootstrap
from moothall.adapters.proto_folder import PROTO_FOLDER
from moothall.adapters.settings import load_settings


def serve(
    host: Annotated[
        str | None,
        Option(metavar="ADDRESS", show_default="127.0.0.1", help="Beyond loopback needs a key."),
    ] = None,
    port: Annotated[int | None, Option(show_default="8880", help="0 takes any free port.")] = None,
    allow_host: Annotated[
        list[str] | None, Option(metavar="NAME", help="A name that clients reach it by.")
    ] = None,
    http2: Annotated[
        bool | None, Option("--http2", help="Speak HTTP/2 too, which native gRPC needs.")
    ] = None,
) -> None:
    """Serve the dashboard, the APIs, the live streams and MCP over HTTP."""
    settings = load_settings(host=host, port=port, allowed_hosts=allow_host, http2=http2)
    bootstrap.log_to_stderr(settings.log_level or "info")
    bootstrap.serve(settings)


def worker(
    runs: Annotated[
        int | None, Option(show_default="50", help="How many debates it runs at once.")
    ] = None,
    metrics_port: Annotated[
        int | None, Option(metavar="PORT", help="Serve /metrics and the probes on this port.")
    ] = None,
) -> None:
    """Run the debates that the servers of a PostgreSQL store have queued."""
    settings = load_settings(worker_runs=runs, worker_metrics_port=metrics_port)
    bootstrap.log_to_stderr(settings.log_level or "info")
    bootstrap.work(settings)


def proto() -> None:
    """Print the folder of the API's .proto files, for buf, grpcurl or a code generator."""
    print(PROTO_FOLDER)
