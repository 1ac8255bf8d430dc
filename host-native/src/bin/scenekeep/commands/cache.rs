//! The flags that choose a cache.
