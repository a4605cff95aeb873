"""What one worker does for the whole cluster: induction, replay and tidying."""
