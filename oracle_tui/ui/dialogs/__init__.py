"""The small dialogs that any tab can use. Start at `dialog`, the base class of all."""
