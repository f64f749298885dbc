"""Reports across debates, and the dossier of one. All are read; none is stored."""
