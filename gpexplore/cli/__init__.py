"""Arguments and exit statuses, with no genetics. Each command imports what it needs only when it runs."""
