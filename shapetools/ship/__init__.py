"""From a Python pattern to C++, a lit test, a plugin and a patch."""
