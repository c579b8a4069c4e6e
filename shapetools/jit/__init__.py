"""`--native`: the rules that translate to C++, compiled into this process."""
