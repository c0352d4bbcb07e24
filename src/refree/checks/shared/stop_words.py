"""A language's commonest words, which say little."""

from functools import lru_cache


@lru_cache(maxsize=256)
def stop_words(tag: str) -> frozenset[str]:
    """Return none for a language that has no list."""
    import stopwordsiso

    return frozenset(stopwordsiso.stopwords(tag.partition("-")[0]))
