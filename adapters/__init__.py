"""The edges: transports that drive the application, and the store and providers it drives."""
