"""Facts about a typed tree, as side tables. Some also refuse what C++ cannot do."""
