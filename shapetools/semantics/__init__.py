"""An interpreter written from the documentation of the ops, which knows what is undefined."""
