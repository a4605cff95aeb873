"""The default preset: every head is scored, and each phrase is segmented by a learned grammar."""
