"""The compiled `.proto` files, which say what each method takes and answers."""

from functools import cache

from protobuf import DescMethod, DescService
from protobuf.wkt import FileDescriptorSet

from moothall.adapters.proto_folder import PROTO_FOLDER

PREFIX = "/moothall.v1."
"""Every method's path starts with this."""


@cache
def methods() -> dict[str, DescMethod]:
    """By path."""
    compiled = FileDescriptorSet.from_binary((PROTO_FOLDER / "contract.binpb").read_bytes())
    return {
        f"/{service.type_name}/{method.name}": method
        for service in compiled.to_registry()
        if isinstance(service, DescService)
        for method in service.methods
    }
