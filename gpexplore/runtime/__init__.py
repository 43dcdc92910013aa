"""What every layer stands on: errors, registries, cached steps and threads. No genetics."""
