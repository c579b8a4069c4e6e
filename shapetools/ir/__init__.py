"""Reading, writing and walking IR; contexts; diagnostics; the dialects of other projects."""
