"""From labels to each candidate's examples."""
