"""The cached pipeline, and the studies built on it. Page, command line and API all come through here."""
