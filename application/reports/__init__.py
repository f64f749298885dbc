"""Reports across debates, each a projection, and the dossier of one debate."""
