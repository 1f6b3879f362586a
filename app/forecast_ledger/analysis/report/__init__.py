"""A study's report. `assembly.report` puts it together from the other modules here."""
