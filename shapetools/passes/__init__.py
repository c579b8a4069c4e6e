"""The pass registry, pipelines and plug-in loading."""
