"""The dossier's templates, styles, script and fonts."""
