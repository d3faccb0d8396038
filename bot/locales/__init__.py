"""The gettext catalogues. English is the source language, so it needs none."""
