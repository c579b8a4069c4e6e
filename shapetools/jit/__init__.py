"""`native=True`: the translatable rules, compiled into this process."""
