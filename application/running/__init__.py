"""Having models asked: by this process, or through a queue by workers."""
