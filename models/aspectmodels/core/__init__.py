"""What every other part speaks in: errors, events, records, counts, presets and overrides."""
