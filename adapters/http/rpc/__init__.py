"""The command API in Connect's binary and streaming forms, gRPC-Web and gRPC."""
